package io.baton.node.role;

import io.baton.runtime.Clock;
import io.baton.runtime.Endpoint;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The members that may renew this primary's lease. The controller elects nobody while one of them
 * and the primary are both out of its reach, so the primary tells it which it has excluded.
 */
final class Renewers {
  private final Clock clock;
  private final Map<Endpoint, Heard> heard = new HashMap<>();
  private List<Endpoint> excluded = List.of();
  private boolean awaitsConsent;

  private record Heard(String runId, long millis) {}

  Renewers(Clock clock) {
    this.clock = clock;
  }

  void heard(Endpoint member, String runId) {
    heard.put(member, new Heard(runId, clock.millis()));
  }

  /** Whether a member had this run ID when it last answered. */
  boolean knows(String runId) {
    return addressesOf(runId).findAny().isPresent();
  }

  void retain(List<Endpoint> members) {
    heard.keySet().retainAll(members);
  }

  void includeAll() {
    excluded = List.of();
    awaitsConsent = false;
  }

  /**
   * For a primary that has restarted or promoted itself, and so does not know whom the controller
   * takes for excluded. No member renews until all know the new epoch, which voids that promise.
   */
  void awaitConsent() {
    awaitsConsent = true;
  }

  void consented() {
    awaitsConsent = false;
  }

  boolean awaitsConsent() {
    return awaitsConsent;
  }

  /** Never excludes all, since the primary would then depend on the controller alone. */
  List<Endpoint> excludeSilent(List<Endpoint> members, long timeoutMillis) {
    awaitsConsent = false;
    List<Endpoint> silent =
        members.stream().filter(member -> silenceMillis(member) > timeoutMillis).toList();
    excluded = silent.size() < members.size() ? silent : List.of();
    return excluded;
  }

  boolean includes(String runId) {
    return !awaitsConsent
        && (excluded.isEmpty()
            || addressesOf(runId).anyMatch(member -> !excluded.contains(member)));
  }

  boolean excludes(Endpoint address, String runId) {
    return excluded.contains(address) || addressesOf(runId).anyMatch(excluded::contains);
  }

  private Stream<Endpoint> addressesOf(String runId) {
    return heard.entrySet().stream()
        .filter(last -> last.getValue().runId.equals(runId))
        .map(Map.Entry::getKey);
  }

  private long silenceMillis(Endpoint member) {
    Heard last = heard.get(member);
    return last == null ? Long.MAX_VALUE : clock.millis() - last.millis;
  }
}
