package io.baton.cluster;

import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A primary's first steps after a restart. It may have been replaced, or have less than its
 * replicas do, so it serves and feeds nobody until it has heard from its shard.
 */
final class Comeback {
  private final Bus bus;
  private final Quorum quorum;
  private final Shards shards;
  private final FailoverHost host;
  private final long begunAt;

  Comeback(Bus bus, Quorum quorum, Shards shards) {
    this.bus = bus;
    this.quorum = quorum;
    this.shards = shards;
    host = bus.host().failover();
    begunAt = bus.clock().millis();
    host.recover(2 * bus.host().nodeTimeoutMillis());
    bus.roster().pingEveryone();
  }

  /** The replica to yield to, once the others have had a moment to speak. */
  @Nullable Member heir() {
    List<Member> mates = shards.mates();
    boolean early = bus.clock().millis() - begunAt < Cluster.TICK_MILLIS;
    if (shards.isDeposed() || (early && !mates.stream().allMatch(this::hasAnswered))) {
      return null;
    }
    return mates.stream()
        .filter(this::hasMore)
        .max(
            Comparator.comparing((Member mate) -> mate.signals.contains(Signal.ELECTABLE))
                .thenComparingLong(mate -> mate.replicationOffset))
        .orElse(null);
  }

  /** A silent mate may have been elected, in which case most primaries would have said so. */
  boolean mayResume() {
    List<Member> mates = shards.mates();
    return !shards.isDeposed()
        && mates.stream().allMatch(mate -> mate.isFailing() || hasAnswered(mate))
        && mates.stream().noneMatch(this::hasMore)
        && (mates.stream().allMatch(this::hasAnswered) || quorum.hasAnsweredSince(begunAt));
  }

  private boolean hasAnswered(Member mate) {
    return mate.contact.answeredPingSentAt() >= begunAt;
  }

  /** Only a witness can settle the moves that were open. */
  private boolean hasMore(Member mate) {
    return hasAnswered(mate)
        && !mate.isFailing()
        && bus.topology().myself().id().equals(mate.primaryId)
        && mate.signals.contains(
            bus.persistence().notes().isEmpty() ? Signal.HAS_DATA : Signal.ELECTABLE)
        && isAhead(mate);
  }

  /**
   * Data that was saved at an earlier epoch may be of another history, in which a higher offset
   * means nothing. A witness has all that mattered since, but another replica may not.
   */
  private boolean isAhead(Member mate) {
    return host.hasLoadedThisEpoch()
        ? mate.replicationOffset > host.loadedOffset()
        : mate.signals.contains(Signal.ELECTABLE) || mate.replicationOffset >= host.loadedOffset();
  }
}
