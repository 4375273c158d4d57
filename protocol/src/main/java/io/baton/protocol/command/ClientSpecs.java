package io.baton.protocol.command;

import static io.baton.protocol.command.AclCategory.CONNECTION;
import static io.baton.protocol.command.CommandFlag.ADMIN;
import static io.baton.protocol.command.CommandFlag.ALLOW_BUSY;
import static io.baton.protocol.command.CommandFlag.LOADING;
import static io.baton.protocol.command.CommandFlag.NOSCRIPT;
import static io.baton.protocol.command.CommandFlag.NO_MULTI;
import static io.baton.protocol.command.CommandFlag.STALE;
import static io.baton.protocol.command.ProxyPolicy.OWN_CONNECTION;
import static io.baton.protocol.command.ProxyPolicy.REFUSED_FOR_SHARING;

import java.util.List;

/** The subcommands of CLIENT that change how clients are served. */
final class ClientSpecs {
  static final List<CommandSpec> ALL =
      CommandSpec.group(
          "connection",
          REFUSED_FOR_SHARING,
          client("pause", -3, "Holds every client's commands, or only writes, for a time.")
              .syntax("timeout-ms [WRITE | ALL]")
              .flags(ADMIN),
          client("unpause", 2, "Ends a pause.").flags(ADMIN),
          client("unblock", -3, "Ends another client's blocking command.")
              .syntax("id [TIMEOUT | ERROR]")
              .flags(ADMIN),
          client("reply", 3, "Turns the connection's replies on or off, or skips the next.")
              .syntax("ON | OFF | SKIP")
              .flags(NO_MULTI, ALLOW_BUSY),
          client("no-touch", 3, "Keeps the connection's commands from counting as uses of keys.")
              .syntax("ON | OFF")
              .flags(ALLOW_BUSY),
          // It affects every client, so it is not in @connection, which read-only users are given.
          CommandSpec.command(
                  "client|import-source",
                  3,
                  "Shows the connection expired keys, and stops expiry meanwhile.")
              .syntax("ON | OFF")
              .flags(ADMIN, NOSCRIPT, LOADING, STALE),
          client("no-evict", 3, "Exempts the connection from maxmemory-clients.")
              .syntax("ON | OFF")
              .flags(ADMIN, ALLOW_BUSY),
          client("tracking", -3, "Asks to be told when keys that the client caches change.")
              .syntax(
                  "ON | OFF [REDIRECT id] [BCAST | OPTIN | OPTOUT] [PREFIX prefix ...] [NOLOOP]")
              .proxy(OWN_CONNECTION),
          client("caching", 3, "Says whether the next command's keys are tracked.")
              .syntax("YES | NO")
              .flags(ALLOW_BUSY)
              .proxy(OWN_CONNECTION),
          client("getredir", 2, "Gives the ID of the client that gets this one's invalidations.")
              .flags(ALLOW_BUSY)
              .proxy(OWN_CONNECTION),
          client("trackinginfo", 2, "Describes the connection's tracking.").proxy(OWN_CONNECTION));

  private ClientSpecs() {}

  private static CommandSpec.Builder client(String name, int arity, String summary) {
    return CommandSpec.command("client|" + name, arity, summary)
        .flags(NOSCRIPT, LOADING, STALE)
        .categories(CONNECTION);
  }
}
