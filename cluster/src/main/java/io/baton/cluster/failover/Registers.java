package io.baton.cluster.failover;

import io.baton.cluster.link.Links;
import io.baton.cluster.membership.Bus;
import io.baton.cluster.membership.Member;
import io.baton.cluster.membership.Topology;
import io.baton.cluster.model.NodeId;
import io.baton.cluster.model.RegisterCopy;
import io.baton.cluster.wire.Capabilities;
import io.baton.cluster.wire.Packet;
import io.baton.cluster.wire.Packet.Register.Purpose;
import io.baton.protocol.peer.InSyncSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The bus's record of each shard's in-sync set: a register that is changed by compare-and-set, with
 * the voters as the acceptors of Paxos. Every node keeps a copy in its cluster file, since any may
 * become a voter.
 *
 * <p>A voter that is replaced must not count beside its successor. So a vote brings the candidate
 * all of the voter's copies, and the voter's later answers say that the old primary is {@linkplain
 * Doubts in doubt}.
 */
public final class Registers {
  private static final String NOTE_PREFIX = "inSync-";

  private final Bus bus;
  private final Topology topology;
  private final Doubts doubts;
  private final Map<NodeId, RegisterCopy> copies = new TreeMap<>();

  /** The link on which each member was last sent the copy of this node's own shard. */
  private final Map<Member, Links.BusLink> told = new HashMap<>();

  private @Nullable RegisterChange change;

  /** A damaged copy is left out, as if this node had missed it. */
  Registers(Bus bus, Doubts doubts) {
    this.doubts = doubts;
    this.bus = bus;
    this.topology = bus.topology();
    for (Member member : topology.members()) {
      NodeId shard = topology.shardOf(member);
      RegisterCopy.parse(bus.persistence().notes().getOrDefault(NOTE_PREFIX + shard, ""))
          .ifPresent(copy -> copies.put(shard, copy));
    }
    List.copyOf(bus.persistence().notes().keySet()).stream()
        .filter(name -> name.startsWith(NOTE_PREFIX))
        .filter(name -> copies.keySet().stream().noneMatch(shard -> name.endsWith(shard.hex())))
        .forEach(name -> bus.persistence().setNote(name, null));
  }

  public static boolean areKeptBy(Member member) {
    return member.isMyself()
        || member.contact().capabilities().version() >= Capabilities.IN_SYNC_SETS;
  }

  /** The latest that this node has heard of for a member's shard. It may never take effect. */
  public InSyncSet latestOf(Member member) {
    return copyOf(topology.shardOf(member)).value();
  }

  /**
   * Proposes a set for this node's shard, in place of any earlier proposal, and tries until the
   * listener can be told what is on record afterwards.
   */
  public void propose(InSyncSet proposal, Consumer<InSyncSet> onOutcome) {
    change =
        new RegisterChange(bus, this, topology.shardOf(topology.myself()), proposal, onOutcome);
    change.tick();
  }

  /** The proposal may still take effect. */
  public void withdraw() {
    change = null;
  }

  public void hear(Links.BusLink link, Member sender, Packet.Register packet) {
    NodeId shard = packet.shard();
    if (!copies.containsKey(shard)
        && topology.members().stream()
            .noneMatch(member -> topology.shardOf(member).equals(shard))) {
      return;
    }
    merge(shard, packet.copy());
    switch (packet.purpose()) {
      case ASKS -> answer(shard, link::send);
      case ANSWERS -> answered(sender, packet);
      case TELLS -> {
        if (copyOf(shard).accepted() > packet.copy().accepted()) {
          link.send(packet(shard, Purpose.TELLS));
        }
      }
    }
  }

  void tick() {

    if (change != null) {
      change.tick();
    }
    NodeId own = topology.shardOf(topology.myself());
    if (copies.containsKey(own)) {
      told.values().removeIf(link -> !link.isOpen());
      for (Member member : topology.members()) {
        Links.BusLink link = member.contact().openLink();
        if (link != null
            && member.contact().knowsMe()
            && areKeptBy(member)
            && told.putIfAbsent(member, link) == null) {
          link.send(packet(own, Purpose.TELLS));
        }
      }
    }
  }

  void tellAll(Member member) {
    if (areKeptBy(member)) {
      copies.keySet().forEach(shard -> member.contact().send(packet(shard, Purpose.TELLS)));
    }
  }

  RegisterCopy copyOf(NodeId shard) {
    return copies.getOrDefault(shard, RegisterCopy.EMPTY);
  }

  void merge(NodeId shard, RegisterCopy other) {
    RegisterCopy merged = copyOf(shard).merge(other);
    if (!merged.equals(copies.put(shard, merged))) {
      bus.persistence().setNote(NOTE_PREFIX + shard, merged.toString());
    }
  }

  /** Asks one voter, which may be this node, to take this node's copy. */
  void ask(Member voter, NodeId shard) {
    if (voter.isMyself()) {
      answer(shard, packet -> answered(voter, packet));
    } else if (areKeptBy(voter)) {
      voter.contact().send(packet(shard, Purpose.ASKS));
    }
  }

  void ended(NodeId shard) {
    change = null;
    Packet.Register news = packet(shard, Purpose.TELLS);
    topology.members().stream()
        .filter(Registers::areKeptBy)
        .forEach(member -> member.contact().send(news));
  }

  private void answer(NodeId shard, Consumer<Packet.Register> to) {
    Packet.Register answer = packet(shard, Purpose.ANSWERS);
    bus.persistence().save(() -> to.accept(answer));
  }

  private void answered(Member sender, Packet.Register answer) {
    if (change != null) {
      change.answered(sender, answer);
    }
  }

  private Packet.Register packet(NodeId shard, Purpose purpose) {
    List<NodeId> doubted =
        purpose == Purpose.ANSWERS
            ? topology.members().stream().filter(doubts::includes).map(Member::id).toList()
            : List.of();
    return new Packet.Register(shard, copyOf(shard), purpose, topology.voters(), doubted);
  }
}
