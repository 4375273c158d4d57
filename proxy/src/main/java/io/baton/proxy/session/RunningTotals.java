package io.baton.proxy.session;

import io.baton.runtime.Endpoint;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * Sums of the nodes' counters that never go down, although nodes restart, leave or are replaced.
 * All threads share them.
 */
final class RunningTotals {
  private final Map<String, Long> totals = new HashMap<>();
  private final Map<Endpoint, Reading> readings = new HashMap<>();
  private long serial;

  private record Reading(long serial, Map<String, Long> counters) {}

  /** To be taken before the nodes are asked. */
  synchronized long mark() {
    return serial;
  }

  /** A counter that is lower than before has started over, unless another thread was faster. */
  synchronized void add(Endpoint node, Map<String, Long> counters, long mark) {
    Reading before = readings.getOrDefault(node, new Reading(0, Map.of()));
    Map<String, Long> now = new HashMap<>(before.counters);
    counters.forEach(
        (name, value) -> {
          long last = now.getOrDefault(name, 0L);
          if (value >= last || before.serial <= mark) {
            totals.merge(name, value >= last ? value - last : value, Long::sum);
            now.put(name, value);
          }
        });
    readings.put(node, new Reading(++serial, now));
  }

  synchronized void forgetAllBut(Set<Endpoint> nodes) {
    readings.keySet().retainAll(nodes);
  }

  synchronized long total(String name) {
    return totals.getOrDefault(name, 0L);
  }
}
