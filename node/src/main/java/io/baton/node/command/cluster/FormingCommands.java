package io.baton.node.command.cluster;

import static io.baton.node.command.cluster.ClusterCommands.member;
import static io.baton.node.command.cluster.ClusterCommands.quote;

import io.baton.cluster.Cluster;
import io.baton.cluster.membership.Member;
import io.baton.cluster.membership.Topology;
import io.baton.cluster.model.NodeId;
import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.data.Dataset;
import io.baton.node.migrate.SlotStates;
import io.baton.node.move.Moves;
import java.net.InetAddress;
import java.util.List;

/** Commands that put a cluster together. */
final class FormingCommands {
  private static final int BUS_PORT_OFFSET = 10_000;
  private static final int MAX_PORT = 65_535;

  private final Cluster cluster;
  private final Dataset dataset;
  private final Moves moves;
  private final SlotStates slotStates;

  FormingCommands(Cluster cluster, Dataset dataset, Moves moves, SlotStates slotStates) {
    this.cluster = cluster;
    this.dataset = dataset;
    this.moves = moves;
    this.slotStates = slotStates;
  }

  void meet(Call call) {
    if (call.count() > 5) {
      throw unknownForm(call);
    }
    long port = call.integer(3, "ERR Invalid base port specified: " + quote(call, 3));
    if (port < 1 || port > MAX_PORT) {
      throw new CommandException("ERR Port number is out of range");
    }
    long busPort =
        call.count() == 5
            ? call.integer(4, "ERR Invalid bus port specified: " + quote(call, 4))
            : port + BUS_PORT_OFFSET;
    if (busPort < 1 || busPort > MAX_PORT) {
      throw new CommandException("ERR Cluster bus port number is out of range");
    }
    boolean begun;
    try {
      String ip = InetAddress.ofLiteral(call.text(2)).getHostAddress();
      begun = cluster.meet(ip, (int) port, (int) busPort);
    } catch (IllegalArgumentException notAnAddress) {
      throw new CommandException(
          "ERR Invalid node address specified: " + quote(call, 2) + ":" + port);
    }
    if (!begun) {
      throw new CommandException("ERR Too many nodes are being met; try again later");
    }
    call.reply().ok();
  }

  void setConfigEpoch(Call call) {
    long epoch = call.integer(2);
    Topology topology = cluster.topology();
    if (epoch < 0) {
      throw new CommandException("ERR Invalid config epoch specified: " + epoch);
    }
    if (topology.members().size() > 1) {
      throw new CommandException(
          "ERR The user can assign a config epoch only when the node does not know any other"
              + " node.");
    }
    if (topology.myself().claim().epoch() != 0) {
      throw new CommandException("ERR Node config epoch is already non-zero");
    }
    cluster.setConfigEpoch(epoch);
    call.reply().ok();
  }

  void replicate(Call call) {
    boolean noOne = call.count() == 4 && call.is(2, "no") && call.is(3, "one");
    if (!noOne && call.count() != 3) {
      throw unknownForm(call);
    }
    requireNoOpenMove();
    Topology topology = cluster.topology();
    if (!noOne) {
      cluster.replicate(newPrimary(topology, call));
    } else if (!topology.myself().isPrimary()) {
      cluster.stopReplicating();
      startEmpty(call);
    }
    call.reply().ok();
  }

  void reset(Call call) {
    if (call.count() > 3) {
      throw unknownForm(call);
    }
    boolean hard = call.count() == 3 && call.is(2, "HARD");
    if (call.count() == 3 && !hard && !call.is(2, "SOFT")) {
      throw CommandException.syntax();
    }
    requireNoOpenMove();
    if (cluster.topology().myself().isPrimary() && dataset.bySlot().keyCount() > 0) {
      throw new CommandException(
          "ERR CLUSTER RESET can't be called with master nodes containing keys");
    }
    cluster.reset(hard);
    startEmpty(call);
    call.reply().ok();
  }

  private void requireNoOpenMove() {
    if (moves.hasOpenJob()) {
      throw new CommandException("ERR A node cannot change shard while a slot move is open");
    }
  }

  /** Drops what this node had of its former shard. */
  private void startEmpty(Call call) {
    slotStates.install(List.of());
    dataset.databases().forEach(dataset::flush);
    call.replicateAs("FLUSHALL").emit();
  }

  private Member newPrimary(Topology topology, Call call) {
    Member primary = member(topology, call, 2);
    if (primary.isMyself()) {
      throw new CommandException("ERR Can't replicate myself");
    }
    if (!primary.isPrimary()) {
      throw new CommandException("ERR I can only replicate a master, not a replica.");
    }
    boolean empty = topology.mySlots().isEmpty() && dataset.bySlot().keyCount() == 0;
    if (topology.myself().isPrimary() && !empty) {
      throw new CommandException(
          "ERR To set a master the node must be empty and without assigned slots.");
    }
    return primary;
  }

  void forget(Call call) {
    Topology topology = cluster.topology();
    String id = call.text(2);
    // Tools send FORGET to every node, and the bus usually gets there first.
    if (NodeId.isValid(id) && cluster.wasJustForgotten(new NodeId(id))) {
      call.reply().ok();
      return;
    }
    Member member = member(topology, call, 2);
    if (member.isMyself()) {
      throw new CommandException("ERR I tried hard but I can't forget myself...");
    }
    if (member.id().equals(topology.myself().primaryId())) {
      throw new CommandException("ERR Can't forget my master!");
    }
    if (moves.involves(member.id())) {
      throw new CommandException("ERR Can't forget a node while a slot move with it is open");
    }
    cluster.forget(member);
    call.reply().ok();
  }

  static CommandException unknownForm(Call call) {
    return new CommandException(
        "ERR unknown subcommand or wrong number of arguments for '"
            + call.text(1)
            + "'. Try CLUSTER HELP.");
  }
}
