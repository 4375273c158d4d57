package io.baton.store;

import static io.baton.store.Fixtures.bytes;
import static io.baton.store.Fixtures.key;
import static io.baton.store.Fixtures.randomText;
import static io.baton.store.Fixtures.reclaimAll;
import static io.baton.store.Fixtures.text;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.store.bytes.Slice;
import io.baton.store.digest.Digest;
import io.baton.store.hash.HashValue;
import io.baton.store.hash.SetValue;
import io.baton.store.list.ListValue;
import io.baton.store.memory.StoreFullException;
import io.baton.store.sortedset.SortedSetValue;
import io.baton.store.stream.StreamId;
import io.baton.store.stream.StreamValue;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every type's large form together, with long values nested in them. */
@Isolated("one test measures the heap")
class LargeValuesTest {
  private static final List<String> TYPES =
      List.of("string", "list", "hash", "set", "zset", "stream");

  @AutoClose private final Store store = new Store(5, 6);
  private final Keyspace keyspace = store.newKeyspace(Fixtures.SLOTS);

  @ParameterizedTest
  @ValueSource(longs = {1, 2})
  void defragmentingMovesEveryKindOfBlockAndChangesNoValue(long seed) {
    Random random = new Random(seed);
    for (int round = 0; round < 4; round++) {
      for (int i = 0; i < 1200; i++) {
        grow(TYPES.get(i % TYPES.size()), "key:" + i, i < 12 ? 1500 : 1 + i % 40, random);
      }
    }
    for (int i = 12; i < 1200; i++) {
      if (random.nextInt(5) > 0) {
        keyspace.delete(key("key:" + i));
      }
    }
    reclaimAll(store);
    Map<String, String> before = digests();
    long fragmented = store.fragmentedBytes();

    Defragmenter defragmenter = new Defragmenter(store);
    for (defragmenter.startAbove(0); defragmenter.isPassing(); ) {
      reclaimAll(store);
      defragmenter.step(List.of(keyspace));
      if (random.nextInt(4) == 0) {
        String name = "key:" + random.nextInt(1200);
        keyspace.delete(key(name));
        before.remove(name);
      }
    }

    assertThat(digests().equals(before)).isTrue();
    assertThat(store.fragmentedBytes()).isLessThan(fragmented / 2);
    assertThatNothingLeaks();
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2})
  void copiesAndViewsSurviveFailedWrites(long seed) {
    Random random = new Random(seed);
    for (int round = 0; round < 20; round++) {
      Map<String, String> before = digests();
      try (FrozenKeyspace view = keyspace.freeze()) {
        for (int step = 0; step < 40; step++) {
          store
              .allocator()
              .limitTo(
                  random.nextBoolean()
                      ? Long.MAX_VALUE
                      : store.usedBytes() + random.nextInt(60_000));
          try {
            change(random);
          } catch (StoreFullException _) {
            // What a failure leaves is for each type's own test. Here it must not leak or harm a
            // view.
          }
          store.reclaim();
        }
        store.allocator().limitTo(Long.MAX_VALUE);
        Map<String, String> seen = new HashMap<>();
        for (Entry entry; (entry = view.next()) != null; ) {
          seen.put(text(entry.key()), digest(entry));
        }
        assertThat(seen.equals(before)).as("round %d", round).isTrue();
      }
    }
    assertThatNothingLeaks();
  }

  @Test
  void theHeapDoesNotGrowWithValuesOrWithWhatAViewKeeps() {
    for (Threshold threshold :
        List.of(
            Threshold.HASH_ENTRIES,
            Threshold.SET_ENTRIES,
            Threshold.SORTED_SET_ENTRIES,
            Threshold.LIST_SIZE)) {
      store.setThreshold(threshold, 0);
    }
    Random random = new Random(1);
    long empty = liveHeapBytes();
    int keys = 100_000;
    for (int i = 0; i < keys; i++) {
      add(TYPES.get(1 + i % 5), "key:" + i, 2, () -> "element " + random.nextInt());
    }
    try (FrozenKeyspace _ = keyspace.freeze()) {
      for (int i = 0; i < keys; i++) {
        add(TYPES.get(1 + i % 5), "key:" + i, 1, () -> "element " + random.nextInt());
        keyspace.delete(key("key:" + i / 2));
      }
      assertThat(liveHeapBytes() - empty).isLessThan(1 << 20);
    }
    assertThatNothingLeaks();
  }

  @ParameterizedTest
  @CsvSource({"hash,hashtable", "set,hashtable", "zset,skiplist"})
  void aSmallCollectionWithALongElementStaysInItsKeysBlock(String type, String encoding) {
    add(type, "k", 1, () -> "x".repeat(100));
    add(type, "k", 1, () -> "short");

    Entry entry = keyspace.find(key("k"));
    assertThat(entry.encoding()).isEqualTo(encoding);
    assertThat(entry.memoryBytes()).isLessThan(type.equals("hash") ? 260 : 160);

    Random random = new Random(1);
    add(type, "k", 40, () -> "m" + random.nextInt());
    assertThat(EntryBlock.isLarge(keyspace.find(key("k")).block())).isTrue();
  }

  private void change(Random random) {
    String type = TYPES.get(random.nextInt(TYPES.size()));
    String name = type + random.nextInt(3);
    switch (random.nextInt(8)) {
      case 0 -> keyspace.delete(key(name));
      case 1 -> keyspace.copy(key(name), keyspace, key(type + random.nextInt(3)));
      case 2 -> keyspace.rename(key(name), keyspace, key(type + random.nextInt(3)));
      default -> grow(type, name, random.nextInt(random.nextInt(20) == 0 ? 3000 : 50), random);
    }
  }

  private void grow(String type, String name, int count, Random random) {
    add(
        type,
        name,
        count,
        () -> randomText(random, random.nextInt(random.nextInt(150) == 0 ? 50_000 : 90)));
  }

  private void add(String type, String name, int count, Supplier<String> texts) {
    Key key = key(name);
    for (int i = 0; i < count; i++) {
      String text = texts.get();
      Slice element = bytes(text);
      switch (type) {
        case "string" -> {
          Entry old = keyspace.find(key);
          keyspace.writeString(key, old == null ? 0 : old.string().length() * 9 / 10, element);
        }
        case "list" -> {
          try (ListValue list = ListValue.edit(keyspace, key)) {
            list.insert(Math.floorMod(text.hashCode(), list.size() + 1), element);
          }
        }
        case "hash" -> {
          try (HashValue hash = HashValue.edit(keyspace, key)) {
            Slice field = bytes("f" + text.hashCode() % 2000);
            hash.put(field, element, Keyspace.NO_DEADLINE);
            if (text.length() > 1000) {
              hash.setDeadline(field, 1L << 50);
            }
          }
        }
        case "set" -> {
          try (SetValue set = SetValue.edit(keyspace, key)) {
            set.add(element);
          }
        }
        case "zset" -> {
          try (SortedSetValue set = SortedSetValue.edit(keyspace, key)) {
            set.put(element, text.length());
          }
        }
        default -> {
          try (StreamValue stream = StreamValue.edit(keyspace, key)) {
            stream.append(stream.lastId().next(), 1, at -> at == 0 ? bytes("name") : element);
            stream.groups().create(bytes("group"), StreamId.ZERO, 0);
          }
        }
      }
    }
  }

  private void assertThatNothingLeaks() {
    reclaimAll(store);
    assertThat(IntStream.range(0, Fixtures.SLOTS).mapToLong(keyspace::bytes).sum())
        .isEqualTo(store.usedBytes());
    keyspace.clear();
    reclaimAll(store);
    assertThat(store.usedBytes()).isZero();
  }

  private Map<String, String> digests() {
    Map<String, String> found = new HashMap<>();
    keyspace.scan(0, Integer.MAX_VALUE, entry -> found.put(text(entry.key()), digest(entry)));
    return found;
  }

  private static String digest(Entry entry) {
    Digest digest = new Digest(0);
    digest.add(0, entry);
    return Long.toHexString(digest.value());
  }

  /** As the collection left it. A moment later, each thread's allocation buffer counts in full. */
  private static long liveHeapBytes() {
    System.gc();
    return ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getType() == MemoryType.HEAP)
        .mapToLong(pool -> pool.getCollectionUsage().getUsed())
        .sum();
  }
}
