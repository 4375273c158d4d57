package io.baton.store;

import static io.baton.store.Fixtures.bytes;
import static io.baton.store.Fixtures.key;
import static io.baton.store.Fixtures.text;
import static io.baton.store.Keyspace.NO_DEADLINE;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScanTest {
  private final Store store = new Store(3, 4);

  @AfterEach
  void closeStore() {
    store.close();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void keysPresentThroughoutAreFoundWhileTheTablesGrowAndShrink(int slots) {
    Keyspace keyspace = store.newKeyspace(slots);
    Set<String> missing = new HashSet<>();
    for (int i = 0; i < 600; i++) {
      keyspace.setString(key("stays" + i, i % slots), bytes(""), NO_DEADLINE);
      missing.add("stays" + i);
    }
    long cursor = 0;
    int calls = 0;
    do {
      cursor = keyspace.scan(cursor, 40, entry -> missing.remove(text(entry.key())));
      assertThat(cursor).isBetween(0L, 1L << 53);
      boolean grow = calls++ % 2 == 0;
      for (int i = 0; i < 10_000; i++) {
        if (grow) {
          keyspace.setString(key("passes" + i, i % slots), bytes(""), NO_DEADLINE);
        } else {
          keyspace.delete(key("passes" + i, i % slots));
        }
      }
    } while (cursor != 0);
    assertThat(missing).isEmpty();
    assertThat(calls).isGreaterThan(20);
  }

  /** Half a million keys need branches below the root, and scan order crowds them in the pages. */
  @Test
  void aLargeTableCanBeMovedKeyByKeyInScanOrder() {
    int count = 500_000;
    Keyspace source = store.newKeyspace(1);
    Keyspace target = store.newKeyspace(1);
    for (int i = 0; i < count; i++) {
      source.setString(key("k" + i, 0), bytes(""), NO_DEADLINE);
    }
    long cursor = 0;
    do {
      List<Key> keys = new ArrayList<>();
      cursor = source.scan(cursor, 100, entry -> keys.add(Key.of(entry.key().toArray(), 0)));
      assertThat(keys.size()).isLessThan(110);
      keys.forEach(key -> source.rename(key, target, key));
    } while (cursor != 0);
    assertThat(source.size()).isZero();
    assertThat(source.bytes(0)).isZero();
    for (int i = 0; i < count; i++) {
      target.delete(key("k" + i, 0));
    }
    assertThat(target.size()).isZero();
    assertThat(store.usedBytes()).isZero();
  }

  @Test
  void aFewKeysAmongManySlotsTakeOneCall() {
    Keyspace keyspace = store.newKeyspace(16384);
    List<Integer> slots = List.of(0, 127, 128, 9000, 16383);
    slots.forEach(slot -> keyspace.setString(key("k", slot), bytes(""), NO_DEADLINE));
    List<Integer> visited = new ArrayList<>();
    assertThat(keyspace.scan(0, 5, entry -> visited.add(entry.slot()))).isZero();
    assertThat(visited).isEqualTo(slots);
  }

  @Test
  void aSlotScanStaysInItsSlot() {
    Keyspace keyspace = store.newKeyspace(3);
    for (int i = 0; i < 9000; i++) {
      keyspace.setString(key("k" + i, i % 3), bytes(""), NO_DEADLINE);
    }
    List<Integer> visited = new ArrayList<>();
    long cursor = 0;
    do {
      cursor = keyspace.scanSlot(1, cursor, 7, entry -> visited.add(entry.slot()));
    } while (cursor != 0);
    assertThat(visited).hasSize(3000).containsOnly(1);
  }

  @Test
  void aMadeUpCursorLeadsToTheEnd() {
    Keyspace keyspace = store.newKeyspace(Fixtures.SLOTS);
    SplittableRandom random = new SplittableRandom(1);
    Fixtures.fill(keyspace, 100, 10, random);
    for (int i = 0; i < 100; i++) {
      assertThat(keyspace.scan(random.nextLong(), Integer.MAX_VALUE, _ -> {})).isZero();
    }
  }
}
