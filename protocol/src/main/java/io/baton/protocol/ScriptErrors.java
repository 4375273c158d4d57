package io.baton.protocol;

import java.util.regex.Pattern;

/**
 * A script can end with any error, also one by which a node says that a command did not run. A
 * client that would send it again has the node put a mark before those.
 */
public final class ScriptErrors {
  public static final String MARK = "SCRIPTERROR ";

  private static final Pattern MISTAKABLE =
      Pattern.compile(
          "MOVED|ASK|REDIRECT|TRYAGAIN|CLUSTERDOWN|LOADING|MASTERDOWN|READONLY|UNBLOCKED|EXECABORT"
              + "|SCRIPTERROR");

  private ScriptErrors() {}

  public static String marked(String error) {
    return MISTAKABLE.matcher(error).lookingAt() ? MARK + error : error;
  }
}
