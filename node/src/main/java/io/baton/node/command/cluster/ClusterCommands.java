package io.baton.node.command.cluster;

import io.baton.cluster.membership.Member;
import io.baton.cluster.membership.Topology;
import io.baton.cluster.model.NodeId;
import io.baton.node.Node;
import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handler;
import io.baton.node.call.Handlers;
import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;

/** CLUSTER and its subcommands, other than those that move slots. */
public final class ClusterCommands {
  private static final int MAX_QUOTED_CHARS = 128;

  private ClusterCommands() {}

  public static void addTo(Handlers handlers, Node node) {
    FormingCommands forming = new FormingCommands(node);
    OwnershipCommands ownership = new OwnershipCommands(node);
    TopologyCommands topology = new TopologyCommands(node);
    BusCommands bus = new BusCommands(node);
    handlers
        .addContainer("cluster")
        .add("cluster|meet", clustered(node, forming::meet))
        .add("cluster|addslots", clustered(node, ownership::addSlots))
        .add("cluster|addslotsrange", clustered(node, ownership::addSlotsRange))
        .add("cluster|delslots", clustered(node, ownership::delSlots))
        .add("cluster|delslotsrange", clustered(node, ownership::delSlotsRange))
        .add("cluster|flushslots", clustered(node, ownership::flushSlots))
        .add("cluster|bumpepoch", clustered(node, ownership::bumpEpoch))
        .add("cluster|setslot", clustered(node, new SetSlotCommand(node)::setSlot))
        .add("cluster|reset", clustered(node, forming::reset))
        .add("asking", clustered(node, ClusterCommands::asking))
        .add("cluster|set-config-epoch", clustered(node, forming::setConfigEpoch))
        .add("cluster|replicate", clustered(node, forming::replicate))
        .add("cluster|failover", clustered(node, new FailoverCommand(node)))
        .add("cluster|forget", clustered(node, forming::forget))
        .add("cluster|nodes", clustered(node, topology::nodes))
        .add("cluster|slots", clustered(node, topology::slots))
        .add("cluster|shards", clustered(node, topology::shards))
        .add("cluster|info", clustered(node, topology::info))
        .add("cluster|count-failure-reports", clustered(node, topology::countFailureReports))
        .add("cluster|links", clustered(node, bus::links))
        .add("cluster|saveconfig", clustered(node, bus::saveConfig))
        .add("cluster|myid", clustered(node, topology::myId))
        .add("cluster|myshardid", clustered(node, topology::myShardId))
        .add("cluster|replicas", clustered(node, topology::replicas))
        .add("cluster|slaves", clustered(node, topology::replicas))
        .add("cluster|slot-stats", clustered(node, new SlotStatsCommand(node)::run))
        .add("cluster|keyslot", SlotCommands::keySlot)
        .add("cluster|countkeysinslot", clustered(node, SlotCommands::countKeysInSlot))
        .add("cluster|getkeysinslot", clustered(node, SlotCommands::getKeysInSlot));
  }

  private static Handler clustered(Node node, Handler handler) {
    return call -> {
      node.cluster(); // A standalone node refuses here, before any argument is looked at.
      handler.run(call);
    };
  }

  private static void asking(Call call) {
    call.connection().setAsking(true);
    call.reply().ok();
  }

  static void require(boolean condition, String refusal) {
    if (!condition) {
      throw new CommandException("ERR " + refusal);
    }
  }

  /** A move alone decides what becomes of its slots. */
  static void requireNotMoving(Node node, SlotSet slots) {
    boolean exporting =
        node.moves().isMoving(slots.intersection(node.cluster().topology().mySlots()));
    require(
        !node.moves().isMoving(slots),
        "Slot " + (exporting ? "export" : "import") + " in progress.");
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
