package io.baton.protocol.command;

import io.baton.protocol.resp.Request;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The errors that a node and the proxy both give, in the words that clients know. */
public final class CommandErrors {
  public static final String CACHING_WITHOUT_TRACKING =
      "ERR CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or"
          + " OPTOUT mode enabled";
  public static final String HELLO_WITHOUT_LOGIN =
      "NOAUTH HELLO must be called with the client already authenticated, otherwise the HELLO"
          + " <proto> AUTH <user> <pass> option can be used to authenticate the client and"
          + " select the RESP protocol version at the same time";

  /** How much of a client's input an error quotes. */
  private static final int MAX_QUOTED = 128;

  public static final String NO_DEBUGGER = "ERR Baton has no Lua debugger";
  public static final String UNKNOWN_DEBUG_MODE = "ERR Use SCRIPT DEBUG YES/SYNC/NO";

  /** valkey-cli --ldb overlooks the refusal, and its user expects the writes to be undone. */
  public static final String SCRIPT_NOT_DEBUGGED =
      NO_DEBUGGER + ", so the script was not run. Send SCRIPT DEBUG NO to run scripts";

  /** A client's name and the like are copied into logs, and into each line of CLIENT LIST. */
  private static final int MAX_LABEL_BYTES = 4096;

  private CommandErrors() {}

  /** For a request that the table has no command for. */
  public static String unknown(Request request, CommandTable<?> table) {
    if (table.knowsFirstWord(request)) {
      String name = request.text(0).toUpperCase(Locale.ROOT);
      return "ERR unknown subcommand '" + quote(request, 1, 0) + "'. Try " + name + " HELP.";
    }
    StringBuilder arguments = new StringBuilder();
    for (int i = 1; i < request.count() && arguments.length() < MAX_QUOTED; i++) {
      String argument = quote(request, i, arguments.length());
      arguments.append('\'').append(argument).append("' ");
    }
    return "ERR unknown command '"
        + quote(request, 0, 0)
        + "', with args beginning with: "
        + arguments;
  }

  public static String wrongArity(String command) {
    return "ERR wrong number of arguments for '" + command + "' command";
  }

  public static String cachingInOtherMode(boolean yes) {
    return "ERR CLIENT CACHING %s is only valid when tracking is enabled in %s mode."
        .formatted(yes ? "YES" : "NO", yes ? "OPTIN" : "OPTOUT");
  }

  public static String notInTransaction(CommandSpec spec) {
    return "ERR Command '" + spec.name() + "' not allowed inside a transaction";
  }

  /** Null if a RESP2 subscriber may send the command. */
  public static @Nullable String forSubscriber(CommandSpec spec) {
    return spec.has(CommandFlag.ALLOW_SUBSCRIBED)
        ? null
        : "ERR Can't execute '"
            + spec.name()
            + "': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this"
            + " context";
  }

  /** Null for a fit label, which is one word of a line in CLIENT LIST and cannot pass for more. */
  public static @Nullable String forLabel(String label, String kind) {
    if (label.length() > MAX_LABEL_BYTES) {
      return "ERR " + kind + " cannot be longer than " + MAX_LABEL_BYTES + " bytes.";
    }
    return label.chars().allMatch(character -> character >= '!' && character <= '~')
        ? null
        : "ERR " + kind + " cannot contain spaces, newlines or special characters.";
  }

  private static String quote(Request request, int position, int alreadyQuoted) {
    String text = request.text(position);
    return text.substring(0, Math.min(text.length(), MAX_QUOTED - alreadyQuoted));
  }
}
