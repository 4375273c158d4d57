package io.baton.node.tracking;

import io.baton.protocol.SlotSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;

/**
 * Which clients may have cached which keys, whatever their database. It holds the clients' IDs, so
 * that one can leave without a search for its entries.
 */
final class ReadKeys {
  private final SequencedMap<Integer, SequencedMap<String, Set<Long>>> bySlot =
      new LinkedHashMap<>();
  private int keyCount;
  private long readerCount;

  record Name(int slot, String key) {}

  int keyCount() {
    return keyCount;
  }

  /** Summed over all keys. */
  long readerCount() {
    return readerCount;
  }

  int keyCount(SlotSet slots) {
    return slotsAmong(slots).stream().mapToInt(slot -> keysOf(slot).size()).sum();
  }

  List<Name> keysIn(SlotSet slots) {
    return slotsAmong(slots).stream()
        .flatMap(slot -> keysOf(slot).keySet().stream().map(key -> new Name(slot, key)))
        .toList();
  }

  /** The oldest key of a slot, taking the slots in turn. There must be one. */
  Name nextToEvict() {
    var first = bySlot.firstEntry();
    bySlot.putLast(first.getKey(), first.getValue());
    return new Name(first.getKey(), first.getValue().firstEntry().getKey());
  }

  /** Readers that are not {@code present} are dropped once they may be the majority. */
  void add(Name name, Long reader, Set<Long> present) {
    Map<String, Set<Long>> keys = bySlot.computeIfAbsent(name.slot, _ -> new LinkedHashMap<>());
    Set<Long> readers = keys.get(name.key);
    if (readers == null) {
      // Most keys have one reader, for which this is much the smallest set.
      keys.put(name.key, Set.of(reader));
      keyCount++;
      readerCount++;
    } else if (!readers.contains(reader)) {
      readerCount -= readers.size();
      if (readers.size() == 1) {
        readers = new LinkedHashSet<>(readers);
        keys.put(name.key, readers);
      } else if (readers.size() > 2 * present.size()) {
        readers.retainAll(present);
      }
      readers.add(reader);
      readerCount += readers.size();
    }
  }

  /** Forgets a key, and gives those who read it. */
  Set<Long> take(Name name) {
    Map<String, Set<Long>> keys = bySlot.get(name.slot);
    Set<Long> readers = keys == null ? null : keys.remove(name.key);
    if (keys == null || readers == null) {
      return Set.of();
    }
    if (keys.isEmpty()) {
      bySlot.remove(name.slot);
    }
    keyCount--;
    readerCount -= readers.size();
    return readers;
  }

  private List<Integer> slotsAmong(SlotSet slots) {
    return bySlot.keySet().stream().filter(slots::contains).toList();
  }

  private Map<String, Set<Long>> keysOf(int slot) {
    Map<String, Set<Long>> keys = bySlot.get(slot);
    return keys == null ? Map.of() : keys;
  }
}
