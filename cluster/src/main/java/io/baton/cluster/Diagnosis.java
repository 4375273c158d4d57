package io.baton.cluster;

import java.util.List;

/** Says why a primary that does not answer is not being replaced. */
final class Diagnosis {
  private final Bus bus;
  private final Topology topology;
  private final Quorum quorum;
  private String obstacle = "";

  Diagnosis(Bus bus, Quorum quorum) {
    this.bus = bus;
    this.topology = bus.topology();
    this.quorum = quorum;
  }

  /** Empty unless a failover is blocked. Of several, it names the first. */
  String obstacle() {
    return obstacle;
  }

  void tick() {
    String found = "";
    for (Member member : topology.members()) {
      if (found.isEmpty() && member.isVoter() && member.isFailing()) {
        String cause = cause(member);
        found = cause.isEmpty() ? "" : cause + " for " + member.id();
      }
    }
    if (!found.isEmpty() && !found.equals(obstacle)) {
      bus.log().warn("No failover can happen: {}", found);
    }
    obstacle = found;
  }

  private String cause(Member primary) {
    if (!quorum.includes(voter -> !voter.isFailing())) {
      return "no majority";
    }
    if (!primary.isFailed()) {
      return "";
    }
    List<Member> alive =
        topology.replicasOf(primary).stream().filter(replica -> !replica.isFailing()).toList();
    long waited = bus.clock().millis() - primary.health.failedAt;
    if (alive.isEmpty()) {
      return "no replica alive";
    }
    if (alive.stream().anyMatch(Turn::mayStand)) {
      return waited > Candidacy.ballotMillis(bus.host()) ? "election timed out" : "";
    }
    // The replicas tell everybody how they stand when their primary fails.
    if (waited < 2 * Cluster.TICK_MILLIS) {
      return "";
    }
    return alive.stream().anyMatch(replica -> replica.signals.contains(Signal.STALE))
        ? "replica too stale"
        : "no replica eligible";
  }
}
