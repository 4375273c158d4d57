package io.baton.cluster.failover;

import io.baton.cluster.membership.Bus;
import io.baton.cluster.membership.FailoverHost;
import io.baton.cluster.membership.Member;
import io.baton.cluster.membership.Shards;
import io.baton.cluster.model.Signal;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A primary's first steps after a restart. It may have been replaced, or have less data than its
 * replicas. So it serves no client and no replica until it has heard from its shard.
 */
final class RestartRecovery {
  private final Bus bus;
  private final Quorum quorum;
  private final Shards shards;
  private final FailoverHost host;
  private final long begunAt;

  RestartRecovery(Bus bus, Quorum quorum, Shards shards) {
    this.bus = bus;
    this.quorum = quorum;
    this.shards = shards;
    host = bus.host().failover();
    begunAt = bus.clock().millis();
    host.recover(2 * bus.host().nodeTimeoutMillis());
    bus.roster().pingEveryone();
  }

  /**
   * The replica that should take over, if any. Waits up to a tick for all of the shard to answer.
   */
  @Nullable Member target() {
    List<Member> peers = shards.peers();
    boolean early = bus.clock().millis() - begunAt < Bus.TICK_MILLIS;
    if (shards.isDeposed()
        || host.syncRole() != FailoverHost.SyncRole.OFF
        || (early && !peers.stream().allMatch(this::hasAnswered))) {
      return null;
    }
    return peers.stream()
        .filter(this::hasMore)
        .max(
            Comparator.comparing((Member peer) -> peer.signals().contains(Signal.ELECTABLE))
                .thenComparingLong(peer -> peer.replicationOffset()))
        .orElse(null);
  }

  /**
   * A node of the shard that does not answer may have been elected. If so, an answer from most
   * primaries would have told this node.
   */
  boolean mayResume() {
    if (host.syncRole() != FailoverHost.SyncRole.OFF) {
      return host.syncRole() == FailoverHost.SyncRole.LEADER
          && !shards.isDeposed()
          && quorum.hasAnsweredSince(begunAt);
    }
    List<Member> peers = shards.peers();
    return !shards.isDeposed()
        && peers.stream().allMatch(peer -> peer.isFailing() || hasAnswered(peer))
        && peers.stream().noneMatch(this::hasMore)
        && (peers.stream().allMatch(this::hasAnswered) || quorum.hasAnsweredSince(begunAt));
  }

  private boolean hasAnswered(Member peer) {
    return peer.contact().answeredPingSentAt() >= begunAt;
  }

  /**
   * Whether a replica has more data. If moves were open, it must also be in sync to settle them.
   */
  private boolean hasMore(Member peer) {
    return hasAnswered(peer)
        && !peer.isFailing()
        && bus.topology().myself().id().equals(peer.primaryId())
        && peer.signals()
            .contains(bus.persistence().notesMoves() ? Signal.ELECTABLE : Signal.HAS_DATA)
        && isAhead(peer);
  }

  /**
   * Data that was saved at an earlier epoch may have another replication ID, so offsets do not
   * compare. An in-sync replica is then taken to be ahead, and any other unless its offset is
   * lower.
   */
  private boolean isAhead(Member peer) {
    return host.hasLoadedThisEpoch()
        ? peer.replicationOffset() > host.loadedOffset()
        : peer.signals().contains(Signal.ELECTABLE)
            || peer.replicationOffset() >= host.loadedOffset();
  }
}
