package io.baton.node.migrate;

import io.baton.cluster.Cluster;
import io.baton.cluster.membership.Member;
import io.baton.cluster.membership.OpenSlots;
import io.baton.cluster.membership.Topology;
import io.baton.cluster.model.NodeId;
import io.baton.cluster.model.OpenSlot;
import io.baton.cluster.model.OpenSlot.Direction;
import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.data.Holds;
import io.baton.node.stream.ReplicationStream;
import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;
import io.baton.protocol.resp.RespWriter;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Carries out CLUSTER SETSLOT, and keeps the open slots true as the cluster changes. A primary
 * passes each step on as the same command, which Valkey's replicas understand too.
 */
public final class SlotStates {
  private final Holds holds;
  private final ReplicationStream stream;
  private final Cluster cluster;
  private final Topology topology;
  private final OpenSlots openSlots;

  /**
   * Imported slots that SETSLOT NODE gave to this shard, until their source stops claiming them.
   * Meanwhile the source may still outbid the shard, or its primary fail, and with the only copy of
   * the keys here the slot must then be taken again.
   */
  private final Map<Integer, OpenSlot> awarded = new TreeMap<>();

  private SlotSet awaitingEpoch = SlotSet.EMPTY;

  public SlotStates(Cluster cluster, Holds holds, ReplicationStream stream) {
    this.holds = holds;
    this.stream = stream;
    this.cluster = cluster;
    this.topology = cluster.topology();
    this.openSlots = topology.openSlots();
  }

  /** SETSLOT MIGRATING and IMPORTING. */
  public void open(OpenSlot open) {
    awarded.remove(open.slot());
    openSlots.open(open);
    replicate(open.slot(), open.direction().name(), open.peer().hex());
  }

  /** SETSLOT STABLE. */
  public void close(int slot) {
    awarded.remove(slot);
    openSlots.close(slot);
    replicate(slot, "STABLE");
  }

  /** SETSLOT NODE. Taking an imported slot may have to wait for a new epoch. */
  public void assign(int slot, Member owner, Runnable then) {
    OpenSlot open = openSlots.get(slot);
    boolean toThisShard = owner.equals(topology.primaryOf(topology.myself()));
    if (toThisShard && open != null && open.isImporting()) {
      awarded.put(slot, open);
      if (owner.isMyself()) {
        take(slot, then);
      }
      return;
    }
    SlotSet slots = SlotSet.of(slot);
    if (owner.isMyself()) {
      cluster.unassign(slots.minus(topology.mySlots()));
      cluster.addSlots(slots);
    } else {
      awarded.remove(slot);
      cluster.disown(slots, owner.id());
    }
    openSlots.close(slot);
    replicate(slot, "NODE", owner.id().hex());
    then.run();
  }

  /** Whether no other claim can be as good as this node's. */
  public boolean hasHighestEpoch() {
    long mine = topology.myself().claim().epoch();
    return mine > 0
        && mine == topology.currentEpoch()
        && topology.members().stream()
            .noneMatch(
                other -> !other.isMyself() && other.isPrimary() && other.claim().epoch() >= mine);
  }

  /** Takes a SETSLOT from the primary's stream. The primary has checked it. */
  public void replay(Call call) {
    int slot = (int) call.integer(2, 0, KeySlot.COUNT - 1, "ERR Invalid or out of range slot");
    if (call.is(3, "STABLE")) {
      close(slot);
      return;
    }
    if (call.count() < 5 || !NodeId.isValid(call.text(4))) {
      throw CommandException.syntax();
    }
    NodeId id = new NodeId(call.text(4));
    Member member = topology.member(id);
    if (!call.is(3, "NODE")) {
      open(
          new OpenSlot(
              slot, call.is(3, "IMPORTING") ? Direction.IMPORTING : Direction.MIGRATING, id));
    } else if (member == null || member.isMyself()) {
      close(slot);
    } else {
      assign(slot, member, () -> {});
    }
  }

  /** Takes the open slots of a full sync. */
  public void install(List<OpenSlot> slots) {
    awarded.clear();
    openSlots.replaceWith(slots);
  }

  /** Reopens those of some lost slots that were only just imported, so that their keys stay. */
  public void slotsLost(SlotSet slots) {
    for (OpenSlot open : List.copyOf(awarded.values())) {
      if (slots.contains(open.slot())) {
        open(open);
        awarded.put(open.slot(), open);
      }
    }
  }

  public void tick() {
    if (!topology.myself().isPrimary()) {
      awaitingEpoch = SlotSet.EMPTY;
    }
    List.copyOf(awarded.values()).forEach(this::reviewAwarded);
    openSlots.all().forEach(this::reviewOpen);
  }

  private void take(int slot, Runnable then) {
    SlotSet slots = SlotSet.of(slot);
    Runnable claim =
        () -> {
          awaitingEpoch = awaitingEpoch.minus(slots);
          if (awarded.containsKey(slot) && topology.myself().isPrimary()) {
            cluster.addSlots(slots);
            openSlots.close(slot);
            replicate(slot, "NODE", topology.myself().id().hex());
            then.run();
          }
        };
    if (hasHighestEpoch()) {
      claim.run();
    } else {
      awaitingEpoch = awaitingEpoch.union(slots);
      cluster.raiseEpoch(claim);
    }
  }

  private void reviewAwarded(OpenSlot open) {
    int slot = open.slot();
    Member primary = topology.primaryOf(topology.myself());
    Member owner = topology.owner(slot);
    if (primary.equals(owner)) {
      openSlots.close(slot);
      if (topology.members().stream()
          .noneMatch(other -> !other.equals(primary) && other.claim().slots().contains(slot))) {
        awarded.remove(slot);
      }
    } else if (mayDecide(slot) && !awaitingEpoch.contains(slot)) {
      if (owner == null || owner.equals(presentPrimary(open.peer()))) {
        take(slot, () -> {});
      } else {
        awarded.remove(slot);
      }
    }
  }

  /** Only a primary closes a slot: what the bus tells a replica may be ahead of its stream. */
  private void reviewOpen(OpenSlot open) {
    int slot = open.slot();
    Member peer = presentPrimary(open.peer());
    boolean ended = peer == null || open.isImporting() == topology.mySlots().contains(slot);
    if (ended && mayDecide(slot)) {
      close(slot);
    } else if (peer != null && !peer.id().equals(open.peer())) {
      openSlots.open(new OpenSlot(slot, open.direction(), peer.id()));
    }
  }

  private boolean mayDecide(int slot) {
    return topology.myself().isPrimary() && holds.find(slot, true) == null;
  }

  /** The node itself, or whoever has replaced it in a failover. Null if it is forgotten. */
  private @Nullable Member presentPrimary(NodeId id) {
    Member known = topology.member(id);
    if (known == null || (known.isVoter() && !known.isFailing())) {
      return known;
    }
    NodeId shard = topology.shardOf(known);
    return topology.members().stream()
        .filter(member -> member.isPrimary() && topology.shardOf(member).equals(shard))
        .filter(member -> !member.isMyself())
        .max(Comparator.comparingLong(member -> member.claim().epoch()))
        .orElse(known);
  }

  private void replicate(int slot, String... action) {
    Stream<String> words =
        Stream.concat(Stream.of("CLUSTER", "SETSLOT", Integer.toString(slot)), Stream.of(action));
    stream.writeCommand(RespWriter.encode(words.toArray(String[]::new)));
  }
}
