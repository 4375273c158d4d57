package io.baton.node.command.cluster;

import static io.baton.node.command.cluster.ClusterCommands.require;
import static io.baton.node.config.Directives.CLUSTER_NODE_TIMEOUT;

import io.baton.cluster.Cluster;
import io.baton.cluster.membership.Topology;
import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.client.Connection;
import io.baton.node.config.Settings;
import io.baton.node.migrate.SlotStates;
import io.baton.node.move.Moves;
import io.baton.protocol.SlotSet;
import java.util.BitSet;

/** Commands that set who owns slots by decree, to form a cluster or to repair one. */
final class OwnershipCommands {
  private final Settings settings;
  private final Cluster cluster;
  private final Moves moves;
  private final SlotStates slotStates;

  /** Slots that DELSLOTS has taken from other nodes since the last BUMPEPOCH. */
  private SlotSet takenFromOthers = SlotSet.EMPTY;

  OwnershipCommands(Settings settings, Cluster cluster, Moves moves, SlotStates slotStates) {
    this.settings = settings;
    this.cluster = cluster;
    this.moves = moves;
    this.slotStates = slotStates;
  }

  void addSlots(Call call) {
    add(call, parseSlots(call, 1, /* assigned= */ false));
  }

  void addSlotsRange(Call call) {
    add(call, parseSlots(call, 2, /* assigned= */ false));
  }

  void delSlots(Call call) {
    unassign(call, parseSlots(call, 1, /* assigned= */ true));
  }

  void delSlotsRange(Call call) {
    unassign(call, parseSlots(call, 2, /* assigned= */ true));
  }

  void flushSlots(Call call) {
    require(
        call.session().databases().stream().allMatch(each -> each.keyspace().size() == 0),
        "DB must be empty to perform CLUSTER FLUSHSLOTS.");
    unassign(call, topology().mySlots());
  }

  /**
   * {@code valkey-cli --cluster fix} takes a slot with DELSLOTS, ADDSLOTS and BUMPEPOCH in one
   * transaction. Until the epoch has risen the former owner's claim would win, and cost this node
   * the keys, so such slots are withheld meanwhile.
   */
  void bumpEpoch(Call call) {
    require(topology().myself().isPrimary(), "A replica has no epoch of its own");
    SlotSet contested =
        takenFromOthers
            .intersection(topology().mySlots())
            .filter(slot -> !moves.isMoving(SlotSet.of(slot)));
    takenFromOthers = SlotSet.EMPTY;
    if (slotStates.hasHighestEpoch()) {
      call.reply().status("STILL " + myEpoch());
      return;
    }
    cluster.withhold(contested);
    Runnable claim = () -> cluster.addSlots(contested.intersection(topology().mySlots()));
    if (!call.mayBlock()) {
      cluster.raiseEpoch(claim);
      call.reply().status("BUMPED " + topology().currentEpoch());
      return;
    }
    Connection.Deferred deferred = Connection.of(call).defer();
    deferred.interruptibleBy(
        reply ->
            reply.error(
                "NOREPLICAS The epoch rises once the replicas have it and no handover runs"));
    deferred.timeOutAfter(settings.get(CLUSTER_NODE_TIMEOUT));
    cluster.raiseEpoch(
        () -> {
          claim.run();
          deferred.reply(reply -> reply.status("BUMPED " + myEpoch()));
        });
  }

  private void add(Call call, SlotSet slots) {
    require(topology().myself().isPrimary(), "A replica cannot own slots");
    ClusterCommands.requireNotMoving(cluster, moves, slots);
    cluster.addSlots(slots);
    call.reply().ok();
  }

  private void unassign(Call call, SlotSet slots) {
    ClusterCommands.requireNotMoving(cluster, moves, slots);
    takenFromOthers = takenFromOthers.union(slots.minus(topology().mySlots()));
    cluster.unassign(slots);
    call.reply().ok();
  }

  /** Each range takes {@code width} arguments: a lone slot is its own first and last. */
  private SlotSet parseSlots(Call call, int width, boolean assigned) {
    if (call.count() % width != 0) {
      throw CommandException.wrongArity(
          assigned ? "cluster|delslotsrange" : "cluster|addslotsrange");
    }
    int[] numbers = new int[call.count()];
    for (int i = 2; i < call.count(); i++) {
      numbers[i] = ClusterCommands.slot(call, i);
    }
    BitSet slots = new BitSet();
    for (int i = 2; i < call.count(); i += width) {
      int first = numbers[i];
      int last = numbers[i + width - 1];
      if (first > last) {
        throw new CommandException(
            "ERR start slot number " + first + " is greater than end slot number " + last);
      }
      for (int slot = first; slot <= last; slot++) {
        if (assigned == (topology().owner(slot) == null)) {
          throw new CommandException(
              "ERR Slot " + slot + " is already " + (assigned ? "unassigned" : "busy"));
        }
        if (slots.get(slot)) {
          throw new CommandException("ERR Slot " + slot + " specified multiple times");
        }
        slots.set(slot);
      }
    }
    return SlotSet.copyOf(slots);
  }

  private long myEpoch() {
    return topology().myself().claim().epoch();
  }

  private Topology topology() {
    return cluster.topology();
  }
}
