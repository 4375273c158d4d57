package io.baton.cluster;

import io.baton.cluster.FailoverHost.Legacy;
import io.baton.protocol.SlotSet;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Whether this replica is fit to lead its shard, and which slots it would lead.
 *
 * <p>Being a witness is not enough, since a replica that restarts forgets what it acknowledged. It
 * must also have caught up with this shard since it started.
 */
final class Standing {
  private final Topology topology;
  private final Member myself;
  private final ClusterHost cluster;
  private final FailoverHost host;
  private @Nullable NodeId shard;
  private boolean caughtUp;
  private boolean hasData;

  Standing(Topology topology, ClusterHost cluster) {
    this.topology = topology;
    this.myself = topology.myself();
    this.cluster = cluster;
    this.host = cluster.failover();
  }

  /** Takes stock, and tells the shard of any change. */
  void review(boolean serving) {
    Member primary = topology.primaryOf(myself);
    if (myself.primary || !primary.shardId.equals(shard)) {
      shard = primary.shardId;
      caughtUp = false;
      hasData = myself.primary && serving;
    }
    if (!myself.primary && primary.heard && host.isFollowing()) {
      caughtUp |= cluster.replicationOffset() >= primary.replicationOffset;
      hasData |= caughtUp;
    }
    Set<Signal> signals = signals();
    if (!signals.equals(myself.signals)) {
      myself.signals = signals;
      primary.contact.pingWanted = true;
      boolean failing = primary.isFailing();
      for (Member member : topology.members()) {
        member.contact.pingWanted |= failing || primary.id().equals(member.primaryId);
      }
      topology.changed();
    }
  }

  /** This node was the primary, and its successor began with all of its stream. */
  void handedOver() {
    caughtUp = true;
  }

  /** A Valkey primary keeps no witnesses, and has no moves that would need them. */
  boolean isWitness() {
    return caughtUp && (!topology.primaryOf(myself).isBaton() || host.isWitness(myself.id()));
  }

  /** What the stream says, if it can be relied on. */
  Legacy legacy() {
    return isWitness() ? host.legacy() : Legacy.NONE;
  }

  /**
   * The primary's claim. A move's outcome is taken from the stream, since the bus may lag behind
   * it. The bus only adds what the primary did after the last thing that this replica was fed.
   */
  Claim inheritance() {
    Member primary = topology.primaryOf(myself);
    Claim heard = primary.claim;
    Claim streamed = legacy().claim();
    if (streamed == null || !host.keeps(SafetyRule.OUTCOMES_COME_FROM_THE_STREAM)) {
      return heard;
    }
    if (heard.epoch() == streamed.epoch()
        ? primary.replicationOffset <= cluster.replicationOffset()
        : heard.epoch() < streamed.epoch()) {
      return streamed;
    }
    SlotSet stillOurs = streamed.slots().intersection(primary.owned);
    return new Claim(heard.epoch(), heard.slots().union(stillOurs));
  }

  /** The slots that it must neither ask votes for nor claim until their moves are settled. */
  SlotSet unsettled() {
    return legacy().unsettled();
  }

  private Set<Signal> signals() {
    Set<Signal> signals = EnumSet.noneOf(Signal.class);
    FailoverHost.Policy policy = host.policy();
    if (!myself.primary && hasData && policy.automatic() && !host.isStopping()) {
      signals.add(Signal.HAS_DATA);
      if (isWitness() || !host.keeps(SafetyRule.ONLY_WITNESSES_STAND)) {
        signals.add(Signal.ELECTABLE);
      }
      if (host.dataAgeMillis() > policy.maxDataAgeMillis()) {
        signals.add(Signal.STALE);
      }
    }
    return signals;
  }
}
