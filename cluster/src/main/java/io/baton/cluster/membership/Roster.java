package io.baton.cluster.membership;

import static io.baton.cluster.link.Peers.MAX_MEMBERS;

import io.baton.cluster.model.Address;
import io.baton.cluster.model.FailoverPoint;
import io.baton.cluster.model.NodeId;
import io.baton.cluster.model.Profile;
import io.baton.cluster.model.Signal;
import io.baton.cluster.wire.Message;
import io.baton.runtime.Clock;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/** Admits and forgets members, and follows their addresses and roles. */
public final class Roster {

  private final Topology topology;
  private final Member myself;
  private final Ownership ownership;
  private final ClusterHost host;
  private final Clock clock;
  private final Logger log;
  private final Map<NodeId, Long> bannedUntil = new TreeMap<>();
  private long lastArrival;

  Roster(Topology topology, Ownership ownership, ClusterHost host, Clock clock, Logger log) {
    this.topology = topology;
    this.myself = topology.myself();
    this.ownership = ownership;
    this.host = host;
    this.clock = clock;
    this.log = log;
  }

  long lastArrival() {
    return lastArrival;
  }

  /** Adds a member, or returns null if the cluster is full. */
  @Nullable Member admit(NodeId id, Address address, Contact contact) {
    if (topology.members().size() >= MAX_MEMBERS) {
      log.warn("Node {} cannot join: a cluster has at most {} nodes", id, MAX_MEMBERS);
      return null;
    }
    Member member = new Member(id, false, address, contact);
    member.arrival = ++lastArrival;
    bannedUntil.remove(id);
    topology.add(member);
    log.info("Node {} joined the cluster", member);
    return member;
  }

  /** Has gossip tell every node of a member again. */
  void announce(Member member) {
    member.arrival = ++lastArrival;
  }

  /** A new address is passed on once it is known to work, since only then do others take it. */
  void answeredBy(Member member) {
    if (member.relocating) {
      member.relocating = false;
      announce(member);
    }
  }

  public void forget(Member member) {
    forget(member, Math.min(host.banSeconds(), Integer.MAX_VALUE));
    pingEveryone();
  }

  /** Forgets a member because another node did. */
  void forget(Message.Ban ban) {
    Member member = topology.member(ban.id());
    if (member != null && !member.isMyself() && !ban.id().equals(myself.primaryId)) {
      forget(member, Math.clamp(ban.seconds(), 0, Integer.MAX_VALUE));
    }
  }

  private void forget(Member member, long banSeconds) {
    bannedUntil.put(member.id(), clock.millis() + banSeconds * 1000);
    member.contact.hangUp();
    ownership.retire(member, null);
    topology.remove(member);
    log.info("Forgot node {}", member);
  }

  /** Forgets every other member, and bans none: it is this node that leaves. */
  void forgetEveryone() {
    topology.members().stream()
        .filter(member -> !member.isMyself())
        .forEach(member -> forget(member, 0));
    bannedUntil.clear();
  }

  public boolean isBanned(NodeId id) {
    return bannedUntil.getOrDefault(id, Long.MIN_VALUE) > clock.millis();
  }

  List<Message.Ban> bans() {
    if (bannedUntil.isEmpty()) {
      return List.of();
    }
    long now = clock.millis();
    bannedUntil.values().removeIf(until -> until <= now);
    return bannedUntil.entrySet().stream()
        .limit(MAX_MEMBERS)
        .map(ban -> new Message.Ban(ban.getKey(), (ban.getValue() - now) / 1000))
        .toList();
  }

  /** Changes what this replica says about failover, and tells the nodes that act on it. */
  public void announceSignals(Set<Signal> signals) {
    Member primary = topology.primaryOf(myself);
    myself.signals = signals;
    primary.contact.pingWanted = true;
    for (Member member : topology.members()) {
      member.contact.pingWanted |= primary.isFailing() || primary.id().equals(member.primaryId);
    }
    topology.changed();
  }

  public void pingEveryone() {
    topology.members().forEach(member -> member.contact.pingWanted = true);
    topology.changed();
  }

  void relocate(Member member, Address address) {
    if (address.equals(member.address)) {
      return;
    }
    member.address = address;
    member.relocatedAt = clock.millis();
    member.relocating = true;
    member.contact.hangUp();
    member.contact.skipBackOff();
    topology.changed();
    if (address.isKnown()) {
      log.info("{} at {}", member.isMyself() ? "I am" : "Node " + member.id() + " is", address);
      if (member.id().equals(myself.primaryId)) {
        host.primaryChanged(member);
      }
    }
  }

  /** Stops dialling, and sending clients to, an address that has passed to another node. */
  void loseAddress(Member member, NodeId occupant) {
    log.warn("Node {} answers at the address of {}, which is now unknown", occupant, member);
    // The ports are of use with a hostname.
    relocate(
        member, member.profile.hostname().isEmpty() ? Address.UNKNOWN : member.address.withIp(""));
  }

  public void replicate(Member primary) {
    if (!primary.id().equals(myself.primaryId)) {
      myself.primary = false;
      myself.primaryId = primary.id();
      pingEveryone();
      log.info("Now a replica of {}", primary);
      host.reached(FailoverPoint.BECAME_REPLICA);
      host.primaryChanged(primary);
    }
  }

  public void stopReplicating(NodeId newShardId) {
    if (!myself.primary) {
      myself.primary = true;
      myself.primaryId = null;
      myself.shardId = newShardId;
      pingEveryone();
      log.info("Now the primary of a new shard");
      host.primaryChanged(null);
    }
  }

  void hearProfile(Member sender, Profile profile) {
    if (!profile.equals(sender.profile)) {
      boolean moved = profile.otherPort() != sender.profile.otherPort();
      sender.profile = profile;
      topology.changed();
      if (moved && sender.id().equals(myself.primaryId) && sender.address.isKnown()) {
        host.primaryChanged(sender);
      }
    }
  }

  /** Takes the role and shard that a member gives for itself. */
  void hearRole(Member sender, Message.Heartbeat heartbeat) {
    NodeId primaryId = heartbeat.header().primaryId();
    if (primaryId == null) {
      if (!sender.primary) {
        sender.primary = true;
        sender.primaryId = null;
        topology.changed();
      }
    } else if (!primaryId.equals(sender.primaryId)) {
      demote(sender, primaryId, heartbeat.header().claim().epoch());
    }
    NodeId shardId = heartbeat.shardId();
    if (shardId != null && !shardId.equals(sender.shardId)) {
      sender.shardId = shardId;
      topology.changed();
    }
    if (sender.id().equals(myself.primaryId)) {
      // Replicas are not chained: when my primary becomes a replica, I follow it to its primary.
      Member top = topology.primaryOf(sender);
      if (top.primary) {
        replicate(top);
      }
    }
  }

  private void demote(Member sender, NodeId primaryId, long primaryEpoch) {
    Member primary = topology.member(primaryId);
    boolean sameShard = primary != null && primary.shardId.equals(sender.shardId);
    if (sender.primary && sameShard && primaryEpoch < sender.claim.epoch()) {
      return; // Sent before its promotion, and overtaken on the other link.
    }
    sender.primary = false;
    sender.primaryId = primaryId;
    ownership.retire(sender, sameShard && !primaryId.equals(myself.id()) ? primary : null);
    topology.changed();
  }
}
