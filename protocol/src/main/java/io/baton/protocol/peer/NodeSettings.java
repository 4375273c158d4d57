package io.baton.protocol.peer;

import io.baton.protocol.resp.Reply;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** What the programs that look at several nodes know of their directives. */
public final class NodeSettings {
  /** Is shown in place of a secret. */
  public static final String HIDDEN = "(hidden)";

  private static final Pattern SECRET = Pattern.compile("(?i).*(pass|auth|secret|seed)");
  private static final Pattern OWN =
      Pattern.compile(
          "(?i)(tls-|http-|cluster-)?port|bind(-source-addr)?|dir|unixsocket|pidfile|replicaof|slaveof"
              + "|(cluster|replica|slave|redirect)-announce-.*|availability-zone|cluster-config-file");

  private NodeSettings() {}

  /** Reads the reply to CONFIG GET. */
  public static Map<String, String> of(Reply reply) {
    Map<String, String> settings = new TreeMap<>();
    reply
        .asMap()
        .forEach(
            (name, value) -> settings.put(name, value instanceof Reply.Nil ? "" : value.asText()));
    return settings;
  }

  public static boolean isSecret(String name) {
    return SECRET.matcher(name).matches();
  }

  /** Whether it says where a node is, so that one value cannot suit all. */
  public static boolean isOwn(String name) {
    return OWN.matcher(name).matches();
  }

  public static String show(String name, String value) {
    return isSecret(name) && !value.isEmpty() ? HIDDEN : value;
  }
}
