package io.baton.node.tracking;

import static java.util.Objects.requireNonNull;

import io.baton.protocol.Numbers;
import io.baton.protocol.SlotSet;
import io.baton.store.Entry;
import io.baton.store.Key;
import io.baton.store.Keyspace;
import io.baton.store.Store;
import io.baton.store.bytes.ArrayBytes;
import io.baton.store.bytes.Slice;
import io.baton.store.hash.SetValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/**
 * Which clients may have cached which keys, whatever their database. Each key holds the set of its
 * readers' IDs, so that a client can leave without a search for its entries. They are off the heap,
 * in a store of their own, which can be given up at once.
 */
final class ReadKeys implements AutoCloseable {
  private final Store store;
  private final Keyspace keys;
  private final int slotCount;
  private final RandomGenerator random;
  private long readerCount;

  ReadKeys(int slotCount, RandomGenerator random) {
    this.store = new Store(random.nextLong(), random.nextLong());
    this.keys = store.newKeyspace(slotCount);
    this.slotCount = slotCount;
    this.random = random;
  }

  long keyCount() {
    return keys.size();
  }

  /** Summed over all keys. */
  long readerCount() {
    return readerCount;
  }

  long bytes() {
    return store.usedBytes();
  }

  long keyCount(SlotSet slots) {
    return among(slots).mapToLong(keys::size).sum();
  }

  /** Passes on a copy of each key in these slots, which may be taken meanwhile. */
  void forEachIn(SlotSet slots, Consumer<Key> visitor) {
    among(slots)
        .forEach(
            slot -> {
              List<Key> batch = new ArrayList<>();
              long cursor = 0;
              do {
                batch.clear();
                cursor = keys.scanSlot(slot, cursor, 1, entry -> batch.add(copyOfKey(entry)));
                batch.forEach(visitor);
              } while (cursor != 0);
            });
  }

  /** There must be one. */
  Key anyKey() {
    return copyOfKey(requireNonNull(keys.random(random)));
  }

  /** Readers that are not {@code present} are dropped once they may be the majority. */
  void add(Key key, long reader, Set<Long> present) {
    try (SetValue readers = SetValue.edit(keys, key)) {
      if (!readers.add(digitsOf(reader))) {
        return;
      }
      readerCount++;
      if (readers.size() > 2L * present.size()) {
        for (long id : idsIn(readers)) {
          readerCount -= !present.contains(id) && readers.remove(digitsOf(id)) ? 1 : 0;
        }
      }
    }
  }

  /** Forgets a key, and gives those who read it. */
  List<Long> take(Key key) {
    Entry entry = keys.find(key);
    if (entry == null) {
      return List.of();
    }
    List<Long> readers = idsIn(SetValue.of(entry));
    readerCount -= readers.size();
    keys.delete(key);
    while (store.hasGarbage()) {
      store.reclaim();
    }
    return readers;
  }

  @Override
  public void close() {
    store.close();
  }

  private IntStream among(SlotSet slots) {
    return IntStream.range(0, slotCount)
        .filter(slot -> slots.contains(slot) && keys.size(slot) > 0);
  }

  private static Key copyOfKey(Entry entry) {
    return Key.of(entry.key().toArray(), entry.slot());
  }

  private static Slice digitsOf(long id) {
    byte[] digits = new byte[Numbers.length(id)];
    Numbers.format(id, digits, 0);
    return Slice.of(digits);
  }

  private static List<Long> idsIn(SetValue readers) {
    List<Long> ids = new ArrayList<>();
    readers.forEach(
        reader -> {
          ArrayBytes digits = reader.name();
          ids.add(Numbers.parseLong(digits.array(), digits.offset(), digits.length()));
        });
    return ids;
  }
}
