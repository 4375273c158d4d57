package io.baton.protocol.command;

import static io.baton.protocol.command.AclCategory.CONNECTION;
import static io.baton.protocol.command.AclCategory.DANGEROUS;
import static io.baton.protocol.command.CommandFlag.ADMIN;
import static io.baton.protocol.command.CommandFlag.ALLOW_BUSY;
import static io.baton.protocol.command.CommandFlag.BLOCKING;
import static io.baton.protocol.command.CommandFlag.FAST;
import static io.baton.protocol.command.CommandFlag.HEARTBEAT;
import static io.baton.protocol.command.CommandFlag.LOADING;
import static io.baton.protocol.command.CommandFlag.NOSCRIPT;
import static io.baton.protocol.command.CommandFlag.NO_ASYNC_LOADING;
import static io.baton.protocol.command.CommandFlag.NO_MULTI;
import static io.baton.protocol.command.CommandFlag.STALE;
import static io.baton.protocol.command.CommandSpec.command;
import static io.baton.protocol.command.ProxyPolicy.OWN_CONNECTION;

import io.baton.protocol.command.ProxyPolicy.Emulated;
import io.baton.protocol.command.ProxyPolicy.InMulti;
import java.util.List;

/** Commands that set up and observe replication. */
final class ReplicationSpecs {
  static final List<CommandSpec> ALL =
      CommandSpec.group(
          "server",
          command("replicaof", 3, "Follows a primary, or stops following.")
              .syntax("host port | NO ONE")
              .flags(ADMIN, NOSCRIPT, STALE, NO_ASYNC_LOADING),
          command("slaveof", 3, "The old name of REPLICAOF.")
              .syntax("host port | NO ONE")
              .flags(ADMIN, NOSCRIPT, STALE, NO_ASYNC_LOADING),
          command("failover", -1, "Hands a standalone primary's role to one of its replicas.")
              .syntax("[TO host port [FORCE]] [TIMEOUT ms] | ABORT")
              .flags(ADMIN, NOSCRIPT, STALE),
          command("group", -2, "Looks at or changes a standalone node's group."),
          command("group|status", 2, "Describes the node as the other members of its group see it.")
              .flags(ADMIN, NOSCRIPT, STALE, ALLOW_BUSY, HEARTBEAT),
          command("group|join", -4, "Makes the node a member of a group, with these others.")
              .syntax("group epoch [host port ...]")
              .flags(ADMIN, NOSCRIPT, STALE, NO_MULTI),
          command("group|enrol", 4, "Tells a replica that its primary is about to hand over to it.")
              .syntax("group primary-run-id")
              .flags(ADMIN, NOSCRIPT, STALE, NO_MULTI),
          command("group|adopt", 2, "Tells a member that a controller looks after its group.")
              .flags(ADMIN, NOSCRIPT, STALE, NO_MULTI),
          command("group|renew", -4, "Renews a primary's lease, for the controller or a replica.")
              .syntax("primary-run-id lease-offer [replica-run-id]")
              .flags(ADMIN, NOSCRIPT, STALE, NO_MULTI, ALLOW_BUSY, HEARTBEAT),
          command("group|fence", 3, "Has a member renew no lease of a primary before this epoch.")
              .syntax("epoch")
              .flags(ADMIN, NOSCRIPT, STALE, NO_MULTI),
          command("group|elect", 3, "Makes a member that has this fence its group's primary.")
              .syntax("epoch")
              .flags(ADMIN, NOSCRIPT, STALE, NO_MULTI),
          command(
                  "group|proposal",
                  2,
                  "Waits a second for a change that the node wants in the in-sync set.")
              .flags(ADMIN, NOSCRIPT, STALE, NO_MULTI),
          command(
                  "group|recorded",
                  -3,
                  "Tells the node which in-sync set the controller has on record.")
              .syntax("set [proposal]")
              .flags(ADMIN, NOSCRIPT, STALE, NO_MULTI),
          command("group|lead", -2, "Makes the node its group's primary without a handover.")
              .syntax("[epoch]")
              .flags(ADMIN, NOSCRIPT, STALE, NO_MULTI),
          command("role", 1, "Describes the node's place in replication.")
              .flags(NOSCRIPT, LOADING, STALE, FAST)
              .categories(AclCategory.ADMIN, DANGEROUS)
              .proxy(OWN_CONNECTION),
          command("wait", 3, "Waits until replicas have the connection's writes, and counts them.")
              .syntax("replicas timeout-ms")
              .flags(BLOCKING)
              .categories(CONNECTION)
              .tips("request_policy:all_shards", "response_policy:agg_min")
              .proxy(new Emulated(InMulti.IF_STANDALONE)),
          command(
                  "waitaof",
                  4,
                  "Waits until this client's writes are durable in append-only files.")
              .syntax("local replicas timeout-ms")
              .flags(BLOCKING)
              .categories(CONNECTION)
              .tips("request_policy:all_shards", "response_policy:agg_min"),
          command("replconf", -1, "Tells a primary about a replica, or how far it has got.")
              .syntax("[option value ...]")
              .flags(ADMIN, NOSCRIPT, LOADING, STALE, ALLOW_BUSY),
          command(
                  "psync",
                  -3,
                  "Turns the connection into a replication stream, from an offset if possible.")
              .syntax("history-id offset [FAILOVER]")
              .flags(ADMIN, NOSCRIPT, NO_ASYNC_LOADING, NO_MULTI),
          command(
                  "sync",
                  1,
                  "Turns the connection into a snapshot followed by a replication stream.")
              .flags(ADMIN, NOSCRIPT, NO_ASYNC_LOADING, NO_MULTI));

  private ReplicationSpecs() {}
}
