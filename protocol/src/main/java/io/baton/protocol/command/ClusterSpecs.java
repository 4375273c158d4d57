package io.baton.protocol.command;

import static io.baton.protocol.command.AclCategory.KEYSPACE;
import static io.baton.protocol.command.CommandFlag.ADMIN;
import static io.baton.protocol.command.CommandFlag.LOADING;
import static io.baton.protocol.command.CommandFlag.NOSCRIPT;
import static io.baton.protocol.command.CommandFlag.NO_ASYNC_LOADING;
import static io.baton.protocol.command.CommandFlag.READONLY;
import static io.baton.protocol.command.CommandFlag.STALE;
import static io.baton.protocol.command.CommandFlag.WRITE;
import static io.baton.protocol.command.CommandSpec.command;
import static io.baton.protocol.command.KeySpec.Use.NOT_KEY;
import static io.baton.protocol.command.ProxyPolicy.REFUSED_FOR_CLUSTER;

import java.util.List;

/** Commands that form and describe a cluster. */
final class ClusterSpecs {
  private static final String NONDETERMINISTIC = "nondeterministic_output";

  static final List<CommandSpec> ALL =
      CommandSpec.group(
          "cluster",
          REFUSED_FOR_CLUSTER,
          command("cluster", -2, "Forms, changes and describes a cluster."),
          command("cluster|meet", -4, "Joins this node, and its cluster, to another node.")
              .syntax("ip port [bus-port]")
              .flags(ADMIN, STALE, NO_ASYNC_LOADING),
          command("cluster|addslots", -3, "Gives unassigned slots to this node.")
              .syntax("slot [slot ...]")
              .flags(ADMIN, STALE, NO_ASYNC_LOADING),
          command("cluster|addslotsrange", -4, "Gives ranges of unassigned slots to this node.")
              .syntax("first last [first last ...]")
              .flags(ADMIN, STALE, NO_ASYNC_LOADING),
          command("cluster|delslots", -3, "Leaves slots without an owner, in this node's view.")
              .syntax("slot [slot ...]")
              .flags(ADMIN, STALE, NO_ASYNC_LOADING),
          command(
                  "cluster|delslotsrange",
                  -4,
                  "Leaves ranges of slots without an owner, in this node's view.")
              .syntax("first last [first last ...]")
              .flags(ADMIN, STALE, NO_ASYNC_LOADING),
          command("cluster|flushslot", -3, "Deletes this node's keys in a slot, in all databases.")
              .syntax("slot [ASYNC | SYNC]")
              .flags(WRITE, ADMIN, NO_ASYNC_LOADING)
              .categories(KEYSPACE),
          command("cluster|flushslots", 2, "Gives up all slots of a node that has no keys.")
              .flags(ADMIN, STALE, NO_ASYNC_LOADING),
          command("cluster|bumpepoch", 2, "Gives this primary the highest epoch, with no election.")
              .flags(ADMIN, STALE, NO_ASYNC_LOADING)
              .tips(NONDETERMINISTIC),
          command(
                  "cluster|reset",
                  -2,
                  "Makes this node an empty primary that knows no other. HARD also gives it a new"
                      + " ID.")
              .syntax("[HARD | SOFT]")
              .flags(ADMIN, NOSCRIPT, STALE),
          command("cluster|set-config-epoch", 3, "Gives a new node its first epoch.")
              .syntax("epoch")
              .flags(ADMIN, STALE, NO_ASYNC_LOADING),
          command(
                  "cluster|replicate",
                  -3,
                  "Makes this node a replica, or a replica an empty primary.")
              .syntax("id | NO ONE")
              .flags(ADMIN, STALE, NO_ASYNC_LOADING),
          command("cluster|failover", -2, "Makes this replica the primary of its shard.")
              .syntax("[FORCE | TAKEOVER]")
              .flags(ADMIN, STALE, NO_ASYNC_LOADING),
          command("cluster|forget", 3, "Removes a node from the cluster.")
              .syntax("id")
              .flags(ADMIN, STALE, NO_ASYNC_LOADING),
          command("cluster|nodes", 2, "Describes every node, one to a line.")
              .flags(LOADING, STALE)
              .tips(NONDETERMINISTIC),
          command("cluster|slots", 2, "Lists each range of slots with the nodes that serve it.")
              .flags(LOADING, STALE)
              .tips(NONDETERMINISTIC),
          command("cluster|shards", 2, "Lists each shard with its slots and nodes.")
              .flags(LOADING, STALE)
              .tips(NONDETERMINISTIC),
          command("cluster|info", 2, "Reports the state of the cluster and the traffic of its bus.")
              .flags(LOADING, STALE)
              .tips(NONDETERMINISTIC),
          command("cluster|myid", 2, "Returns this node's ID.").flags(LOADING, STALE),
          command("cluster|myshardid", 2, "Returns the ID of this node's shard.")
              .flags(LOADING, STALE)
              .tips(NONDETERMINISTIC),
          command(
                  "cluster|count-failure-reports",
                  3,
                  "Counts the primaries that report a node as failing.")
              .flags(ADMIN, STALE)
              .tips(NONDETERMINISTIC),
          command("cluster|links", 2, "Lists the links of the bus.")
              .flags(STALE)
              .tips(NONDETERMINISTIC),
          command("cluster|saveconfig", 2, "Saves the cluster file.")
              .flags(ADMIN, STALE, NO_ASYNC_LOADING),
          command("cluster|replicas", 3, "Describes the replicas of a primary.")
              .syntax("id")
              .flags(ADMIN, STALE)
              .tips(NONDETERMINISTIC),
          command("cluster|slaves", 3, "The former name of CLUSTER REPLICAS.")
              .syntax("id")
              .flags(ADMIN, STALE)
              .tips(NONDETERMINISTIC),
          command(
                  "cluster|slot-stats",
                  -4,
                  "Reports the keys, CPU time, traffic and memory of this shard's slots.")
              .syntax("SLOTSRANGE first last | ORDERBY metric [LIMIT count] [ASC | DESC]")
              .flags(LOADING, STALE)
              .tips(NONDETERMINISTIC, "request_policy:all_shards"),
          command("cluster|keyslot", 3, "Returns the slot of a key.").syntax("key").flags(STALE),
          command("cluster|countkeysinslot", 3, "Counts this node's keys in a slot.")
              .syntax("slot")
              .flags(STALE),
          command(
                  "clusterscan",
                  -2,
                  "Walks the keys of the whole cluster. Its cursor is routed like a key.")
              .syntax("cursor [MATCH pattern] [COUNT count] [TYPE type] [SLOT slot]")
              .flags(READONLY)
              .categories(KEYSPACE)
              .keys(KeySpec.at(1, NOT_KEY))
              // Any node can begin a scan.
              .keysFoundBy(request -> KeySpec.at(request.is(1, "0") ? request.count() : 1, NOT_KEY))
              .tips(NONDETERMINISTIC, "request_policy:special", "response_policy:special")
              .proxy(REFUSED_FOR_CLUSTER),
          command("cluster|getkeysinslot", 4, "Lists some of this node's keys in a slot.")
              .syntax("slot count")
              .flags(STALE)
              .tips(NONDETERMINISTIC));

  private ClusterSpecs() {}
}
