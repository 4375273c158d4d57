package io.baton.node.tracking;

import io.baton.node.call.Caller;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The prefixes that clients track. One command's keys under a prefix make one message. */
final class Broadcasts {
  private final Map<String, Set<Tracker>> audiences = new HashMap<>();

  /** How many prefixes have each length. A key is looked up once for each length. */
  private final SortedMap<Integer, Integer> lengths = new TreeMap<>();

  private Map<Batch, Set<String>> unsent = new LinkedHashMap<>();

  private record Batch(String prefix, @Nullable Caller writer) {}

  int prefixCount() {
    return audiences.size();
  }

  void add(Tracker tracker, String prefix) {
    if (!audiences.containsKey(prefix)) {
      lengths.merge(prefix.length(), 1, Integer::sum);
    }
    audiences.computeIfAbsent(prefix, _ -> new LinkedHashSet<>()).add(tracker);
    tracker.prefixes.add(prefix);
  }

  void remove(Tracker tracker) {
    for (String prefix : tracker.prefixes) {
      Set<Tracker> audience = audiences.get(prefix);
      if (audience != null && audience.remove(tracker) && audience.isEmpty()) {
        audiences.remove(prefix);
        lengths.computeIfPresent(prefix.length(), (_, count) -> count == 1 ? null : count - 1);
      }
    }
  }

  /** Returns whether anyone is to hear of it. */
  boolean note(String key, @Nullable Caller writer) {
    for (int length : lengths.headMap(key.length() + 1).keySet()) {
      String prefix = key.substring(0, length);
      if (audiences.containsKey(prefix)) {
        unsent.computeIfAbsent(new Batch(prefix, writer), _ -> new LinkedHashSet<>()).add(key);
      }
    }
    return !unsent.isEmpty();
  }

  void send() {
    Map<Batch, Set<String>> batches = unsent;
    unsent = new LinkedHashMap<>();
    batches.forEach(
        (batch, keys) -> {
          List<String> listed = List.copyOf(keys);
          for (Tracker tracker : audiences.getOrDefault(batch.prefix, Set.of())) {
            List<String> readable =
                tracker.hearsOfWriteBy(batch.writer) ? tracker.readable(listed) : List.of();
            if (!readable.isEmpty()) {
              tracker.invalidate(readable);
            }
          }
        });
  }
}
