package io.baton.node.command.cluster;

import io.baton.cluster.Cluster;
import io.baton.cluster.membership.Member;
import io.baton.cluster.membership.Topology;
import io.baton.cluster.model.NodeId;
import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handler;
import io.baton.node.call.Handlers;
import io.baton.node.client.Connection;
import io.baton.node.config.Settings;
import io.baton.node.data.Dataset;
import io.baton.node.migrate.SlotStates;
import io.baton.node.move.Moves;
import io.baton.node.replication.Replication;
import io.baton.node.role.Readiness;
import io.baton.node.stats.SlotStats;
import io.baton.node.sync.SyncMode;
import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;

/** CLUSTER and its subcommands, other than those that move slots. */
public final class ClusterCommands {
  private static final int MAX_QUOTED_CHARS = 128;

  private ClusterCommands() {}

  public static void addTo(
      Handlers handlers,
      Settings settings,
      Dataset dataset,
      SlotStats slotStats,
      Cluster cluster,
      Replication replication,
      Readiness readiness,
      Moves moves,
      SlotStates slotStates,
      SyncMode sync) {
    FormingCommands forming = new FormingCommands(cluster, dataset, moves, slotStates);
    OwnershipCommands ownership = new OwnershipCommands(settings, cluster, moves, slotStates);
    TopologyCommands topology = new TopologyCommands(settings, cluster, readiness);
    BusCommands bus = new BusCommands(cluster);
    handlers
        .addContainer("cluster")
        .add("cluster|meet", forming::meet)
        .add("cluster|addslots", ownership::addSlots)
        .add("cluster|addslotsrange", ownership::addSlotsRange)
        .add("cluster|delslots", ownership::delSlots)
        .add("cluster|delslotsrange", ownership::delSlotsRange)
        .add("cluster|flushslots", ownership::flushSlots)
        .add("cluster|flushslot", new FlushSlotCommand(cluster, moves, replication))
        .add(
            "clusterscan",
            new ClusterScanCommand(settings, cluster.topology(), dataset.holds(), moves))
        .add("cluster|bumpepoch", ownership::bumpEpoch)
        .add(
            "cluster|setslot",
            new SetSlotCommand(cluster, replication, moves, slotStates, sync)::setSlot)
        .add("cluster|reset", forming::reset)
        .add("asking", ClusterCommands::asking)
        .add("cluster|set-config-epoch", forming::setConfigEpoch)
        .add("cluster|replicate", forming::replicate)
        .add("cluster|failover", new FailoverCommand(cluster, replication))
        .add("cluster|forget", forming::forget)
        .add("cluster|nodes", topology::nodes)
        .add("cluster|slots", topology::slots)
        .add("cluster|shards", topology::shards)
        .add("cluster|info", topology::info)
        .add("cluster|count-failure-reports", topology::countFailureReports)
        .add("cluster|links", bus::links)
        .add("cluster|saveconfig", bus::saveConfig)
        .add("cluster|myid", topology::myId)
        .add("cluster|myshardid", topology::myShardId)
        .add("cluster|replicas", topology::replicas)
        .add("cluster|slaves", topology::replicas)
        .add("cluster|slot-stats", new SlotStatsCommand(settings, cluster, dataset, slotStats)::run)
        .add("cluster|keyslot", SlotCommands::keySlot)
        .add("cluster|countkeysinslot", SlotCommands::countKeysInSlot)
        .add("cluster|getkeysinslot", SlotCommands::getKeysInSlot);
  }

  /** A standalone node refuses all but CLUSTER KEYSLOT, before it looks at any argument. */
  public static void addRefusalsTo(Handlers handlers) {
    Handler refusal =
        _ -> {
          throw new CommandException("ERR This instance has cluster support disabled");
        };
    handlers
        .addContainer("cluster")
        .add("cluster|keyslot", SlotCommands::keySlot)
        .add("asking", refusal)
        .add("clusterscan", refusal)
        .addRest("cluster", refusal);
  }

  private static void asking(Call call) {
    Connection.of(call).setAsking(true);
    call.reply().ok();
  }

  static void require(boolean condition, String refusal) {
    if (!condition) {
      throw new CommandException("ERR " + refusal);
    }
  }

  /** A move alone decides what becomes of its slots. */
  static void requireNotMoving(Cluster cluster, Moves moves, SlotSet slots) {
    boolean exporting = moves.isMoving(slots.intersection(cluster.topology().mySlots()));
    require(!moves.isMoving(slots), "Slot " + (exporting ? "export" : "import") + " in progress.");
  }

  static int slot(Call call, int position) {
    return (int) call.integer(position, 0, KeySlot.COUNT - 1, "ERR Invalid or out of range slot");
  }

  static Member member(Topology topology, Call call, int position) {
    String id = call.text(position);
    Member member = NodeId.isValid(id) ? topology.member(new NodeId(id)) : null;
    if (member == null) {
      throw new CommandException("ERR Unknown node " + quote(call, position));
    }
    return member;
  }

  /** An argument, cut to a length that suits an error message. */
  static String quote(Call call, int position) {
    String text = call.text(position);
    return text.substring(0, Math.min(text.length(), MAX_QUOTED_CHARS));
  }
}
