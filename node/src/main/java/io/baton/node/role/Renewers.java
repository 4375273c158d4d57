package io.baton.node.role;

import io.baton.runtime.Clock;
import io.baton.runtime.Endpoint;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The members that may renew this primary's lease. The controller elects nobody while one of them
 * is out of its reach, so the primary tells it which it no longer counts on.
 */
final class Renewers {
  private final Clock clock;
  private final Map<Endpoint, Heard> heard = new HashMap<>();
  private List<Endpoint> excluded = List.of();

  private record Heard(String runId, long millis) {}

  Renewers(Clock clock) {
    this.clock = clock;
  }

  void heard(Endpoint member, String runId) {
    heard.put(member, new Heard(runId, clock.millis()));
  }

  /** Whether a member had this run ID when it last answered. */
  boolean knows(String runId) {
    return heard.values().stream().anyMatch(last -> last.runId.equals(runId));
  }

  void retain(List<Endpoint> members) {
    heard.keySet().retainAll(members);
  }

  void includeAll() {
    excluded = List.of();
  }

  /** Never excludes all, since the primary would then depend on the controller alone. */
  List<Endpoint> excludeSilent(List<Endpoint> members, long timeoutMillis) {
    List<Endpoint> silent =
        members.stream().filter(member -> silenceMillis(member) > timeoutMillis).toList();
    excluded = silent.size() < members.size() ? silent : List.of();
    return excluded;
  }

  boolean includes(String runId) {
    return excluded.isEmpty()
        || heard.entrySet().stream()
            .anyMatch(
                last -> last.getValue().runId.equals(runId) && !excluded.contains(last.getKey()));
  }

  private long silenceMillis(Endpoint member) {
    Heard last = heard.get(member);
    return last == null ? Long.MAX_VALUE : clock.millis() - last.millis;
  }
}
