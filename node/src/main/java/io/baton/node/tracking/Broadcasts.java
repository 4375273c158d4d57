package io.baton.node.tracking;

import io.baton.node.call.Caller;
import io.baton.node.data.Audiences;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The prefixes that clients track. One command's keys under a prefix make one message, unless they
 * are very many.
 */
final class Broadcasts {
  /**
   * A script or transaction may change any number of keys, so they are sent when they take this
   * much.
   */
  private static final int MAX_UNSENT_BYTES = 1 << 20;

  /** What an unsent key takes beside its bytes. */
  private static final int KEY_BYTES = 100;

  private final Audiences<String, Tracker> audiences = new Audiences<>();

  /** How many prefixes have each length. A key is looked up once for each length. */
  private final SortedMap<Integer, Integer> lengths = new TreeMap<>();

  private Map<Batch, Set<String>> unsent = new LinkedHashMap<>();

  private long unsentBytes;

  private record Batch(String prefix, @Nullable Caller writer) {}

  int prefixCount() {
    return audiences.subjectCount();
  }

  void add(Tracker tracker, String prefix) {
    if (audiences.add(prefix, tracker)) {
      lengths.merge(prefix.length(), 1, Integer::sum);
    }

    if (tracker.prefixes.add(prefix)) {
      tracker.client.countRemembered(Tracker.bytesFor(prefix));
    }
  }

  void remove(Tracker tracker) {
    for (String prefix : tracker.prefixes) {
      tracker.client.countRemembered(-Tracker.bytesFor(prefix));
      if (audiences.remove(prefix, tracker)) {
        lengths.computeIfPresent(prefix.length(), (_, count) -> count == 1 ? null : count - 1);
      }
    }
  }

  /** Returns whether anyone is to hear of it. */
  boolean note(String key, @Nullable Caller writer) {
    for (int length : lengths.headMap(key.length() + 1).keySet()) {
      String prefix = key.substring(0, length);
      if (!audiences.of(prefix).isEmpty()
          && unsent
              .computeIfAbsent(new Batch(prefix, writer), _ -> new LinkedHashSet<>())
              .add(key)) {
        unsentBytes += KEY_BYTES + key.length();
      }
    }
    if (unsentBytes > MAX_UNSENT_BYTES) {
      send();
    }
    return !unsent.isEmpty();
  }

  void send() {
    Map<Batch, Set<String>> batches = unsent;
    unsentBytes = 0;
    unsent = new LinkedHashMap<>();
    batches.forEach(
        (batch, keys) -> {
          List<String> listed = List.copyOf(keys);
          for (Tracker tracker : audiences.of(batch.prefix)) {
            List<String> readable =
                tracker.hearsOfWriteBy(batch.writer) ? tracker.readable(listed) : List.of();
            if (!readable.isEmpty()) {
              tracker.invalidate(readable);
            }
          }
        });
  }
}
