package io.baton.cluster.failover;

import io.baton.cluster.membership.Bus;
import io.baton.cluster.membership.ClusterHost;
import io.baton.cluster.membership.FailoverHost;
import io.baton.cluster.membership.FailoverHost.StreamState;
import io.baton.cluster.membership.FailoverHost.SyncRole;
import io.baton.cluster.membership.Member;
import io.baton.cluster.membership.Roster;
import io.baton.cluster.membership.Topology;
import io.baton.cluster.model.Claim;
import io.baton.cluster.model.NodeId;
import io.baton.cluster.model.SafetyRule;
import io.baton.cluster.model.Signal;
import io.baton.protocol.SlotSet;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Whether this replica may become its shard's primary, and which slots it would inherit.
 *
 * <p>Being listed as an in-sync replica is not enough, since a replica that restarts forgets what
 * it acknowledged. It must also have caught up with this shard since it started.
 */
final class Eligibility {
  private final Topology topology;
  private final Roster roster;
  private final Member myself;
  private final ClusterHost cluster;
  private final FailoverHost host;
  private @Nullable NodeId shard;
  private boolean caughtUp;
  private boolean hasData;

  Eligibility(Bus bus) {
    this.topology = bus.topology();
    this.roster = bus.roster();
    this.myself = topology.myself();
    this.cluster = bus.host();
    this.host = cluster.failover();
  }

  /** Works out this node's failover signals again, and tells the shard if they have changed. */
  void review(boolean serving) {
    Member primary = topology.primaryOf(myself);
    if (myself.isPrimary() || !primary.shardId().equals(shard)) {
      shard = primary.shardId();
      caughtUp = false;

      hasData = myself.isPrimary() && serving;
    }
    if (!myself.isPrimary() && primary.isHeard() && host.isFollowing()) {
      caughtUp |= cluster.replicationOffset() >= primary.replicationOffset();
      hasData |= caughtUp;
    }

    Set<Signal> signals = signals();
    if (!signals.equals(myself.signals())) {
      roster.announceSignals(signals);
    }
  }

  /** This node was the primary, and its successor began with all of its stream. */
  void handedOver() {
    caughtUp = true;
  }

  /**
   * The leader of a synchronous shard's set has every committed record, even after a restart. Under
   * a Valkey primary, having caught up is enough: it lists no in-sync replicas, and has no moves
   * that need them.
   */
  boolean isInSync() {
    return host.syncRole() == SyncRole.LEADER
        || (caughtUp && (!topology.primaryOf(myself).isBaton() || host.isInSync(myself.id())));
  }

  /** What the stream says, if it can be relied on. */
  StreamState streamState() {
    return isInSync() ? host.streamState() : StreamState.NONE;
  }

  /**
   * The primary's claim. It comes from the replication stream, since the bus may not yet show a
   * move's outcome. The bus's version counts only if it is newer than all that this replica has
   * received.
   */
  Claim inheritance() {
    Member primary = topology.primaryOf(myself);
    Claim heard = primary.claim();
    Claim streamed = streamState().claim();
    if (streamed == null || !host.keeps(SafetyRule.OUTCOMES_COME_FROM_THE_STREAM)) {
      return heard;
    }
    if (heard.epoch() == streamed.epoch()
        ? primary.replicationOffset() <= cluster.replicationOffset()
        : heard.epoch() < streamed.epoch()) {
      return streamed;
    }
    SlotSet stillOurs = streamed.slots().intersection(topology.slotsOf(primary));
    return new Claim(heard.epoch(), heard.slots().union(stillOurs));
  }

  /** The slots that it must neither ask votes for nor claim until their moves are settled. */
  SlotSet unsettled() {
    return streamState().unsettled();
  }

  private Set<Signal> signals() {
    Set<Signal> signals = EnumSet.noneOf(Signal.class);
    FailoverHost.Policy policy = host.policy();
    if (!myself.isPrimary()
        && hasData
        && host.data() != FailoverHost.Data.INCOMPLETE
        && policy.automatic()
        && !host.isStopping()) {
      signals.add(Signal.HAS_DATA);
      if (isInSync() || !host.keeps(SafetyRule.ONLY_IN_SYNC_REPLICAS_STAND)) {
        signals.add(Signal.ELECTABLE);
      }
      if (host.dataAgeMillis() > policy.maxDataAgeMillis()) {
        signals.add(Signal.STALE);
      }
    }
    return signals;
  }
}
