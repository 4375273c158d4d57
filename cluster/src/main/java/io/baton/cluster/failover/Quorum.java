package io.baton.cluster.failover;

import io.baton.cluster.membership.ClusterHost;
import io.baton.cluster.membership.Member;
import io.baton.cluster.membership.Topology;
import io.baton.runtime.Clock;
import java.util.function.Predicate;

/** Asks what is true of most voters: the primaries with slots, failed ones included. */
final class Quorum {
  private final Topology topology;
  private final ClusterHost host;
  private final Clock clock;
  private long inTouchSince = Long.MIN_VALUE;

  Quorum(Topology topology, ClusterHost host, Clock clock) {
    this.topology = topology;
    this.host = host;
    this.clock = clock;
  }

  /** A cluster without slots has no voters, and nothing that they could protect. */
  boolean includes(Predicate<Member> agrees) {
    int voters = 0;
    int agreeing = 0;
    for (Member member : topology.members()) {
      if (member.isVoter()) {
        voters++;
        agreeing += agrees.test(member) ? 1 : 0;
      }
    }
    return voters == 0 || agreeing > voters / 2;
  }

  /** Whether most have answered a ping sent since then, and so have corrected its claim. */
  boolean hasAnsweredSince(long time) {
    return includes(voter -> voter.isMyself() || voter.contact().answeredPingSentAt() >= time);
  }

  /**
   * Whether most voters have heard from this node within the node timeout, so that they cannot have
   * replaced it. A PONG counts from when its PING was sent, since it may have waited unread while
   * this node was paused.
   */
  boolean isInTouch() {
    long oldest = clock.millis() - host.nodeTimeoutMillis();
    if (inTouchSince < oldest) {
      long[] times =
          topology.members().stream()
              .filter(Member::isVoter)
              .mapToLong(voter -> voter.isMyself() ? clock.millis() : voter.contact().inTouchAt())
              .sorted()
              .toArray();
      inTouchSince = times.length == 0 ? clock.millis() : times[(times.length - 1) / 2];
    }
    return inTouchSince >= oldest;
  }

  void pingVoters() {
    topology.members().stream()
        .filter(Member::isVoter)
        .forEach(voter -> voter.contact().pingSoon());
  }
}
