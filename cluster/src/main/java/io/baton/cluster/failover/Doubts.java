package io.baton.cluster.failover;

import io.baton.cluster.membership.Bus;
import io.baton.cluster.membership.Member;
import io.baton.cluster.membership.Topology;
import io.baton.cluster.model.NodeId;
import io.baton.cluster.model.SafetyRule;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The primaries that this node has voted to replace, while it does not know what came of that. The
 * candidate may have been promoted unheard, and count as a voter among other nodes. If its primary
 * counted too, each could have a majority of its own, and both would record in-sync sets.
 *
 * <p>Any majority with that primary has a node that voted. So a doubt is saved with its vote, and
 * no timeout ends it: only news that the primary has stepped down, or that the ballot is over.
 */
final class Doubts {
  private static final String NOTE_PREFIX = "doubt-";

  private final Bus bus;
  private final Topology topology;
  private final Map<Member, Doubt> byCandidate = new LinkedHashMap<>();

  /**
   * @param deadlineMillis when the candidate can no longer be promoted by this vote
   */
  private record Doubt(Member primary, long deadlineMillis) {}

  Doubts(Bus bus) {
    this.bus = bus;
    this.topology = bus.topology();
    long longestMillis =
        Math.max(
            Election.ballotMillis(bus.host()),
            bus.host().failover().policy().manualTimeoutMillis());
    for (Map.Entry<String, String> note : new TreeMap<>(bus.persistence().notes()).entrySet()) {
      if (note.getKey().startsWith(NOTE_PREFIX)) {
        Member candidate = member(note.getKey().substring(NOTE_PREFIX.length()));
        Member primary = member(note.getValue());
        bus.persistence().setNote(note.getKey(), null);
        if (candidate != null && primary != null && outlastsBallots()) {
          add(primary, candidate, longestMillis);
        }
      }
    }
  }

  /** Comes before the vote is saved. The ballot may be won within so long. */
  void add(Member primary, Member candidate, long millis) {
    byCandidate.put(candidate, new Doubt(primary, bus.clock().millis() + millis));
    bus.persistence().setNote(NOTE_PREFIX + candidate.id(), primary.id().hex());
  }

  boolean includes(Member member) {
    return (member.isPrimary() && bus.shards().successorOf(member) != null)
        || (member.isMyself() && !member.isPrimary())
        || byCandidate.values().stream().anyMatch(doubt -> doubt.primary.equals(member));
  }

  /**
   * Drops those that are settled. It follows each heartbeat, since a primary may soon lead again.
   */
  void review() {
    if (byCandidate.isEmpty()) {
      return;
    }
    for (Map.Entry<Member, Doubt> entry : List.copyOf(byCandidate.entrySet())) {
      if (isSettled(entry.getKey(), entry.getValue())) {
        bus.persistence().setNote(NOTE_PREFIX + entry.getKey().id(), null);
        byCandidate.remove(entry.getKey());
      }
    }
  }

  void tick() {
    review();
    byCandidate.forEach(
        (candidate, doubt) -> {
          if (bus.clock().millis() >= doubt.deadlineMillis && !candidate.isPrimary()) {
            candidate.contact().pingSoon();
          }
        });
  }

  private boolean isSettled(Member candidate, Doubt doubt) {
    if (!doubt.primary.isPrimary()
        || topology.member(doubt.primary.id()) == null
        || topology.member(candidate.id()) == null) {
      return true;
    }
    // Every majority of two voters has the other one, so one doubt would stop them for nothing.
    if (topology.voters() == 2 || !outlastsBallots()) {
      return bus.clock().millis() >= doubt.deadlineMillis;
    }
    return candidate.contact().answeredPingSentAt() >= doubt.deadlineMillis
        && !(candidate.isPrimary() && candidate.shardId().equals(doubt.primary.shardId()));
  }

  private boolean outlastsBallots() {
    return bus.host().failover().keeps(SafetyRule.DOUBT_OUTLASTS_THE_BALLOT);
  }

  private @Nullable Member member(String id) {
    return NodeId.isValid(id) ? topology.member(new NodeId(id)) : null;
  }
}
