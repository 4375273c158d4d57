package io.baton.node.access;

import io.baton.node.stats.Stats.Counter;

/**
 * Why something was not allowed.
 *
 * @param object the command, key, channel or database at fault
 * @param position that of a key or channel among the arguments
 */
public record Denial(Reason reason, String object, int position) {
  public Denial(Reason reason, String object) {
    this(reason, object, 0);
  }

  /** When selectors deny for different reasons, the latest of these is reported. */
  public enum Reason {
    DATABASE(Counter.ACL_ACCESS_DENIED_DB),
    COMMAND(Counter.ACL_ACCESS_DENIED_CMD),
    KEY(Counter.ACL_ACCESS_DENIED_KEY),
    CHANNEL(Counter.ACL_ACCESS_DENIED_CHANNEL),
    AUTH(Counter.ACL_ACCESS_DENIED_AUTH);

    public final Counter counter;

    Reason(Counter counter) {
      this.counter = counter;
    }
  }

  /** For a client, which is not told which of its keys or channels was at fault. */
  public String brief(User user) {
    return switch (reason) {
      case KEY -> "No permissions to access a key";
      case CHANNEL -> "No permissions to access a channel";
      case DATABASE -> "No permissions to access database";
      case COMMAND, AUTH -> inFull(user);
    };
  }

  public String inFull(User user) {
    String deed =
        switch (reason) {
          case KEY -> "access the '" + object + "' key";
          case CHANNEL -> "access the '" + object + "' channel";
          case DATABASE -> "access database " + object;
          case COMMAND, AUTH -> "run the '" + object + "' command";
        };
    return ByteText.readable("User " + user.name() + " has no permissions to " + deed);
  }

  /** Whether its selector got further with the request than another's. */
  boolean isCloserThan(Denial other) {
    return reason == other.reason ? position > other.position : reason.compareTo(other.reason) > 0;
  }
}
