package io.baton.cluster.membership;

import io.baton.cluster.model.Claim;
import io.baton.cluster.model.Signal;
import io.baton.cluster.wire.Capabilities;
import io.baton.cluster.wire.Message;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Composes this node's messages from what it knows now. */
public final class Composer {
  private final Topology topology;
  private final Roster roster;
  private final Presence presence;
  private final Gossip gossip;
  private final ClusterHost host;

  Composer(Topology topology, Roster roster, Presence presence, Gossip gossip, ClusterHost host) {
    this.topology = topology;
    this.roster = roster;
    this.presence = presence;
    this.gossip = gossip;
    this.host = host;
  }

  Message.Heartbeat heartbeat(Message.Kind kind, @Nullable Contact listener) {
    boolean compact = presence.options().compactHeartbeats();
    // Random gossip is how nodes find the members that they have missed.
    boolean brief =
        compact
            && listener != null
            && listener.capabilities.compact()
            && listener.capabilities.rosterDigest() == topology.rosterDigest();
    Member myself = topology.myself();
    return new Message.Heartbeat(
        kind,
        header(listener == null || listener.signals.isEmpty() ? myself.signals : listener.signals),
        gossip.tell(listener, brief),
        topology.shardOf(myself),
        roster.bans(),
        myself.profile,
        listener != null && listener.baton
            ? new Capabilities(
                /* lightHeaders= */ true,
                Capabilities.VERSION,
                compact,
                brief,
                topology.rosterDigest())
            : Capabilities.classic(true));
  }

  Message.Fail fail(Member subject) {
    return new Message.Fail(header(), subject.id());
  }

  public Message.Update update(Member subject) {
    return new Message.Update(header(), subject.id(), subject.claim);
  }

  public Message.Notice voteRequest(Claim wanted, boolean forced) {
    Set<Signal> signals = forced ? Set.of(Signal.FORCED) : Set.of();
    return new Message.Notice(
        Message.Topic.VOTE_REQUEST, header(topology.currentEpoch(), wanted, signals));
  }

  public Message.Notice vote(long epoch) {
    return new Message.Notice(Message.Topic.VOTE, header(epoch, topology.myself().claim, Set.of()));
  }

  public Message.Notice failoverStart() {
    return new Message.Notice(Message.Topic.FAILOVER_START, header());
  }

  public Message.Header header() {
    return header(Set.of());
  }

  private Message.Header header(Set<Signal> signals) {
    return header(topology.currentEpoch(), topology.primaryOf(topology.myself()).claim, signals);
  }

  private Message.Header header(long currentEpoch, Claim claim, Set<Signal> signals) {
    Member myself = topology.myself();
    return new Message.Header(
        myself.id(),
        presence.announced(),
        myself.primaryId,
        currentEpoch,
        claim,
        host.replicationOffset(),
        /* baton= */ true,
        topology.isFullyCovered(),
        signals);
  }
}
