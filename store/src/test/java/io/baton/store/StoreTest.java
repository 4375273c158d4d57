package io.baton.store;

import static io.baton.store.Fixtures.bytes;
import static io.baton.store.Fixtures.key;
import static io.baton.store.Fixtures.reclaimAll;
import static io.baton.store.Fixtures.text;
import static io.baton.store.Keyspace.MAX_STRING_BYTES;
import static io.baton.store.Keyspace.NO_DEADLINE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.baton.store.bytes.Slice;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StoreTest {
  private final Store store = new Store(7, 8);

  @AfterEach
  void closeStore() {
    store.close();
  }

  @Test
  void anEmptyStoreTakesNoMemory() {
    Keyspace keyspace = store.newKeyspace(16384);
    assertThat(keyspace.find(key("a"))).isNull();
    assertThat(keyspace.random(new SplittableRandom(1))).isNull();
    assertThat(store.reservedBytes()).isZero();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 1024})
  void smallKeysTake140BytesAndGoBackToTheSystemInSteps(int slots) {
    int count = 300_000;
    Keyspace keyspace = store.newKeyspace(slots);
    Slice value = Slice.of(new byte[100]);
    for (int i = 0; i < count; i++) {
      keyspace.setString(key("key:" + (100_000_000_000L + i), i % slots), value, NO_DEADLINE);
    }
    assertThat(store.usedBytes()).isLessThanOrEqualTo(140L * count);

    keyspace.clear();
    assertThat(keyspace.size()).isZero();
    assertThat(reclaimAll(store)).isGreaterThan(50);
    assertThat(store.usedBytes()).isZero();
    assertThat(store.reservedBytes()).isLessThanOrEqualTo(4 << 20);
  }

  @Test
  void aGapInAStringTakesNoPages() {
    Keyspace keyspace = store.newKeyspace(1);
    keyspace.writeString(key("a", 0), MAX_STRING_BYTES - 1, bytes("x"));
    byte[] end = {1, 1, 1};
    keyspace.find(key("a", 0)).string().copyTo(MAX_STRING_BYTES - 3, end, 0, 3);
    assertThat(end).containsExactly(0, 0, 'x');
    assertThat(store.usedBytes()).isLessThan(1 << 20);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> keyspace.writeString(key("a", 0), MAX_STRING_BYTES, bytes("x")));
  }

  @Test
  void aValueCanBeWrittenFromAnotherEntry() {
    Keyspace keyspace = store.newKeyspace(1);
    for (String value : new String[] {"short", "long".repeat(10_000)}) {
      keyspace.setString(key("a", 0), bytes(value), NO_DEADLINE);
      keyspace.setString(key("a", 0), keyspace.find(key("a", 0)).string(), 5);
      assertThat(text(keyspace.find(key("a", 0)).string())).isEqualTo(value);
    }
  }

  @Test
  void randomKeysAreFairAcrossSlotsOfUnequalSize() {
    Keyspace keyspace = store.newKeyspace(16384);
    for (int i = 0; i < 1000; i++) {
      keyspace.setString(key("k" + i, i < 900 ? 5000 : i), bytes(""), NO_DEADLINE);
    }
    SplittableRandom random = new SplittableRandom(1);
    int inBigSlot = 0;
    for (int i = 0; i < 1000; i++) {
      inBigSlot += keyspace.random(random).slot() == 5000 ? 1 : 0;
    }
    assertThat(inBigSlot).isBetween(850, 950);
  }

  @Test
  void prefetchingToleratesOverflowAndKeysThatAreGone() {
    Keyspace keyspace = store.newKeyspace(Fixtures.SLOTS);
    Fixtures.fill(keyspace, 100, 50_000, new SplittableRandom(1));
    keyspace.dropSlot(0);
    Prefetcher prefetcher = store.newPrefetcher();
    for (int i = 0; i < 2 * Prefetcher.CAPACITY; i++) {
      prefetcher.add(keyspace, key("key:" + i));
    }
    keyspace.dropSlot(1);
    reclaimAll(store);
    prefetcher.run();
    assertThat(keyspace.find(key("key:2"))).isNotNull();
  }
}
