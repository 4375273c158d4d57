package io.baton.cluster.membership;

import io.baton.cluster.model.NodeId;
import java.util.LinkedHashMap;
import java.util.Map;

/** What this node believes about whether a member is alive, and on what evidence. */
final class Health {
  enum State {
    ALIVE,
    /** It has not answered this node for the node timeout: Valkey's PFAIL. */
    SUSPECTED,
    /** Most primaries agreed that it does not answer: Valkey's FAIL. */
    FAILED
  }

  State state = State.ALIVE;
  long failedAt;

  /**
   * For how long a ping has been unanswered with no other message either. Pauses of this node do
   * not count.
   */
  long silentMillis;

  /** When each primary last reported it as failing, oldest first. */
  private Map<NodeId, Long> reports = Map.of();

  void report(NodeId reporter, long now) {
    if (reports.isEmpty()) {
      reports = new LinkedHashMap<>();
    }
    reports.remove(reporter);
    reports.put(reporter, now);
  }

  void withdrawReport(NodeId reporter) {
    if (!reports.isEmpty()) {
      reports.remove(reporter);
    }
  }

  /** Drops the reports made before a time, and returns who made the others. */
  Iterable<NodeId> reportersSince(long time) {
    for (var times = reports.values().iterator(); times.hasNext() && times.next() < time; ) {
      times.remove();
    }
    return reports.keySet();
  }
}
