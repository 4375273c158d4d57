package io.baton.cluster.failover;

import io.baton.cluster.membership.Bus;
import io.baton.cluster.membership.Member;
import io.baton.cluster.membership.Topology;
import io.baton.cluster.model.Signal;
import java.util.List;

/** Says why a primary that does not answer is not being replaced. */
final class Diagnosis {
  private final Bus bus;
  private final Topology topology;
  private final Quorum quorum;
  private final Registers registers;
  private String blockedReason = "";

  Diagnosis(Bus bus, Quorum quorum, Registers registers) {
    this.registers = registers;
    this.bus = bus;
    this.topology = bus.topology();
    this.quorum = quorum;
  }

  /** Empty unless a failover is blocked. Of several, it names the first. */
  String blockedReason() {
    return blockedReason;
  }

  void tick() {
    String found = "";
    for (Member member : topology.members()) {
      if (found.isEmpty() && member.isVoter() && member.isFailing()) {
        String cause = cause(member);
        found = cause.isEmpty() ? "" : cause + " for " + member.id();
      }
    }
    if (!found.isEmpty() && !found.equals(blockedReason)) {
      bus.log().warn("No failover can happen: {}", found);
    }
    blockedReason = found;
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
    long waited = bus.clock().millis() - primary.failedAt();
    if (alive.isEmpty()) {
      return "no replica alive";
    }
    if (registers.latestOf(primary).isOn()) {
      return waited > Election.MIN_BALLOT_MILLIS ? "no replica in sync" : "";
    }
    if (alive.stream().anyMatch(RankDelay::mayStand)) {
      return waited > Election.ballotMillis(bus.host()) ? "election timed out" : "";
    }
    // Replicas announce their eligibility when their primary fails. Give that time to arrive.
    if (waited < 2 * Bus.TICK_MILLIS) {
      return "";
    }
    return alive.stream().anyMatch(replica -> replica.signals().contains(Signal.STALE))
        ? "replica too stale"
        : "no replica eligible";
  }
}
