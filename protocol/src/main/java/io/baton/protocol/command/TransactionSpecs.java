package io.baton.protocol.command;

import static io.baton.protocol.command.AclCategory.TRANSACTION;
import static io.baton.protocol.command.CommandFlag.ALLOW_BUSY;
import static io.baton.protocol.command.CommandFlag.FAST;
import static io.baton.protocol.command.CommandFlag.LOADING;
import static io.baton.protocol.command.CommandFlag.NOSCRIPT;
import static io.baton.protocol.command.CommandFlag.NO_MULTI;
import static io.baton.protocol.command.CommandFlag.NO_QUEUE;
import static io.baton.protocol.command.CommandFlag.SKIP_COMMANDLOG;
import static io.baton.protocol.command.CommandFlag.STALE;
import static io.baton.protocol.command.CommandSpec.command;
import static io.baton.protocol.command.KeySpec.Use.RO;

import io.baton.protocol.command.ProxyPolicy.Emulated;
import io.baton.protocol.command.ProxyPolicy.InMulti;
import java.util.List;

/** Commands that make others run as one. */
final class TransactionSpecs {
  static final List<CommandSpec> ALL =
      CommandSpec.group(
          "transactions",
          command("multi", 1, "Starts queueing commands for EXEC.")
              .flags(NOSCRIPT, LOADING, STALE, FAST, NO_MULTI, ALLOW_BUSY, NO_QUEUE)
              .categories(TRANSACTION)
              .proxy(new Emulated(InMulti.ALWAYS)),
          command(
                  "exec",
                  1,
                  "Runs the queued commands with no others between them, unless a watched key"
                      + " changed.")
              .flags(NOSCRIPT, LOADING, STALE, SKIP_COMMANDLOG, NO_QUEUE)
              .categories(TRANSACTION)
              .proxy(new Emulated(InMulti.ALWAYS)),
          command("discard", 1, "Drops the queued commands and stops watching.")
              .flags(NOSCRIPT, LOADING, STALE, FAST, ALLOW_BUSY, NO_QUEUE)
              .categories(TRANSACTION)
              .proxy(new Emulated(InMulti.ALWAYS)),
          command("watch", -2, "Makes the next EXEC fail if any of these keys changes first.")
              .syntax("key [key ...]")
              .flags(NOSCRIPT, LOADING, STALE, FAST, NO_MULTI, ALLOW_BUSY, NO_QUEUE)
              .categories(TRANSACTION)
              .keys(KeySpec.from(1, 1, RO))
              .proxy(new Emulated(InMulti.ALWAYS)),
          command("unwatch", 1, "Stops watching every key.")
              .flags(NOSCRIPT, LOADING, STALE, FAST, ALLOW_BUSY)
              .categories(TRANSACTION)
              .proxy(new Emulated(InMulti.ALWAYS)));

  private TransactionSpecs() {}
}
