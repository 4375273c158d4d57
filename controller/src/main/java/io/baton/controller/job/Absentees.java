package io.baton.controller.job;

import io.baton.controller.survey.GroupSurvey;
import io.baton.controller.survey.GroupSurvey.Report;
import io.baton.controller.survey.RetryableException;
import io.baton.remote.topology.NodeRef;
import io.baton.runtime.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The members of a group that do not answer the controller. A lease takes two nodes, so among any
 * two of them one may still lead, renewed by the other.
 */
final class Absentees {
  private final Clock clock;

  /** Since when a member's host has refused every connection. */
  private Map<NodeRef, Long> downMillis = Map.of();

  Absentees(Clock clock) {
    this.clock = clock;
  }

  void observe(GroupSurvey survey) {
    Map<NodeRef, Long> down = new HashMap<>();
    for (Report report : survey.reports()) {
      if (report.down()) {
        down.put(report.node(), downMillis.getOrDefault(report.node(), clock.millis()));
      }
    }
    downMillis = down;
  }

  /** Throws a {@link RetryableException} if one of them could hold a lease. */
  void requireNoLease(
      GroupSurvey survey, long timeoutMillis, Optional<LeaseRenewal.Promise> promise) {
    List<NodeRef> absent =
        survey.reports().stream()
            .filter(report -> report.status() == null)
            .map(Report::node)
            .toList();
    List<NodeRef> mayRun = absent.stream().filter(node -> !isDownFor(node, timeoutMillis)).toList();
    RetryableException.unless(
        mayRun.size() < 2
            || promise
                .filter(given -> given.epoch() == survey.highestEpoch())
                .filter(given -> absent.stream().allMatch(given::covers))
                .isPresent(),
        mayRun
            + " are all silent, and one of them may still lead. If they are lost, send GROUP LEAD"
            + " to a node that answers");
  }

  /** What it renewed before it went down has lapsed by then. */
  private boolean isDownFor(NodeRef node, long millis) {
    Long since = downMillis.get(node);
    return since != null && clock.millis() - since >= millis;
  }
}
