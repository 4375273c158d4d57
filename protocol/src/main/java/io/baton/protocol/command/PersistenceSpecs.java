package io.baton.protocol.command;

import static io.baton.protocol.command.AclCategory.DANGEROUS;
import static io.baton.protocol.command.CommandFlag.ADMIN;
import static io.baton.protocol.command.CommandFlag.ALLOW_BUSY;
import static io.baton.protocol.command.CommandFlag.FAST;
import static io.baton.protocol.command.CommandFlag.LOADING;
import static io.baton.protocol.command.CommandFlag.NOSCRIPT;
import static io.baton.protocol.command.CommandFlag.NO_ASYNC_LOADING;
import static io.baton.protocol.command.CommandFlag.NO_MULTI;
import static io.baton.protocol.command.CommandFlag.STALE;
import static io.baton.protocol.command.CommandSpec.command;

import java.util.List;

/** Commands that save the data and stop the node. */
final class PersistenceSpecs {
  static final List<CommandSpec> ALL =
      CommandSpec.group(
          "server",
          command("save", 1, "Writes the data file, and answers when it is durable.")
              .flags(ADMIN, NOSCRIPT, NO_ASYNC_LOADING, NO_MULTI),
          command("bgsave", -1, "Starts writing the data file, or cancels that.")
              .syntax("[SCHEDULE | CANCEL]")
              .flags(ADMIN, NOSCRIPT, NO_ASYNC_LOADING),
          command("bgrewriteaof", 1, "Starts rewriting the append-only file.")
              .flags(ADMIN, NOSCRIPT, NO_ASYNC_LOADING),
          command("lastsave", 1, "Gives the Unix time of the last successful save.")
              .flags(LOADING, STALE, FAST)
              .categories(AclCategory.ADMIN, DANGEROUS)
              .tips("nondeterministic_output"),
          command(
                  "shutdown",
                  -1,
                  "Lets replicas catch up, saves if save points are set, and stops the node.")
              .syntax("[NOSAVE | SAVE] [NOW] [FORCE] [SAFE] [FAILOVER] [ABORT]")
              .flags(ADMIN, NOSCRIPT, LOADING, STALE, NO_MULTI, ALLOW_BUSY));

  private PersistenceSpecs() {}
}
