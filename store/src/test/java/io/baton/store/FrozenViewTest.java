package io.baton.store;

import static io.baton.store.Fixtures.bytes;
import static io.baton.store.Fixtures.key;
import static io.baton.store.Fixtures.reclaimAll;
import static io.baton.store.Fixtures.text;
import static io.baton.store.Keyspace.NO_DEADLINE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.baton.store.bytes.Slice;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class FrozenViewTest {
  private final Store store = new Store(1, 2);
  private final Keyspace keyspace = store.newKeyspace(Fixtures.SLOTS);

  @AfterEach
  void closeStore() {
    store.close();
  }

  @Test
  void writingToAHugeValueUnderASlowReaderCostsOnlyThePagesWritten() {
    SplittableRandom random = new SplittableRandom(1);
    byte[] original = new byte[32 << 20];
    random.nextBytes(original);
    byte[] current = original.clone();
    Key key = key("huge", 0);
    keyspace.setString(key, Slice.of(original), NO_DEADLINE);
    long before = store.usedBytes();
    int writes = 128;
    byte[] read = new byte[original.length];
    int chunk = read.length / writes;

    try (FrozenSlot view = keyspace.freeze(0)) {
      assertThat(store.usedBytes()).isEqualTo(before);
      Entry frozen = view.next();
      for (int i = 0; i < writes; i++) {
        int offset = random.nextInt(current.length);
        current[offset]++;
        keyspace.writeString(key, offset, new Slice().set(current, offset, 1));
        store.reclaim();
        frozen.string().copyTo(i * chunk, read, i * chunk, chunk);
      }
      long directory = 64 << 10;
      assertThat(store.usedBytes() - before).isLessThan(writes * (16L << 10) + directory);
      assertThat(view.retainedBytes()).isBetween(writes * 12_000L, store.usedBytes() - before);
    }

    reclaimAll(store);
    assertThat(Arrays.mismatch(read, original)).isEqualTo(-1);
    assertThat(Arrays.mismatch(keyspace.find(key).string().toArray(), current)).isEqualTo(-1);
    assertThat(store.usedBytes()).isEqualTo(keyspace.bytes(0));
  }

  @Test
  void aKeyOverwrittenManyTimesIsRetainedOnce() {
    keyspace.setString(key("a", 0), bytes("first"), NO_DEADLINE);
    try (FrozenSlot view = keyspace.freeze(0)) {
      keyspace.setString(key("a", 0), bytes("second"), NO_DEADLINE);
      long retained = view.retainedBytes();
      for (int i = 0; i < 100; i++) {
        keyspace.setString(key("a", 0), bytes("x".repeat(i)), NO_DEADLINE);
      }
      assertThat(view.retainedBytes()).isPositive().isEqualTo(retained);
      assertThat(text(view.next().string())).isEqualTo("first");
    }
  }

  @Test
  void aViewOfOneSlotRetainsNoKeysOfAnother() {
    keyspace.setString(key("a", 0), bytes("1"), NO_DEADLINE);
    keyspace.setString(key("b", 1), bytes("2"), NO_DEADLINE);
    try (FrozenSlot view = keyspace.freeze(0)) {
      keyspace.delete(key("b", 1));
      assertThat(view.retainedBytes()).isZero();
      assertThat(store.usedBytes()).isEqualTo(keyspace.bytes(0));
    }
  }

  @Test
  void aFrozenKeyspaceLetsGoOfEachSlotItHasRead() {
    keyspace.setString(key("a", 0), bytes("1"), NO_DEADLINE);
    keyspace.setString(key("b", 1), bytes("2"), NO_DEADLINE);
    try (FrozenKeyspace view = keyspace.freeze()) {
      keyspace.delete(key("a", 0));
      assertThat(text(view.next().key())).isEqualTo("a");
      assertThat(view.retainedBytes()).isPositive();

      assertThat(text(view.next().key())).isEqualTo("b");
      reclaimAll(store);
      assertThat(view.retainedBytes()).isZero();
      assertThat(store.usedBytes()).isEqualTo(keyspace.bytes(1));
    }
  }

  @Test
  void everyViewThatSeesRetiredMemoryIsChargedForIt() {
    keyspace.setString(key("a", 0), bytes("x".repeat(1000)), NO_DEADLINE);
    try (FrozenKeyspace older = keyspace.freeze();
        FrozenSlot newer = keyspace.freeze(0)) {
      keyspace.clear();
      assertThat(older.retainedBytes()).isGreaterThan(1000).isEqualTo(newer.retainedBytes());
    }
  }

  @Test
  void aLargeValueRenamedOutOfAFrozenSlotOutlivesItsNewSlot() {
    String value = "v".repeat(100_000);
    keyspace.setString(key("a", 0), bytes(value), NO_DEADLINE);
    try (FrozenSlot view = keyspace.freeze(0)) {
      keyspace.rename(key("a", 0), keyspace, key("b", 1));
      keyspace.dropSlot(1);
      reclaimAll(store);
      keyspace.setString(key("c", 2), bytes("w".repeat(100_000)), NO_DEADLINE);
      assertThat(text(view.next().string())).isEqualTo(value);
    }
  }

  @Test
  void aClosedViewRefusesToBeRead() {
    keyspace.setString(key("a", 0), bytes("1"), NO_DEADLINE);
    FrozenSlot view = keyspace.freeze(0);
    Entry entry = view.next();
    view.close();
    view.close();
    assertThatIllegalStateException().isThrownBy(view::next);
    assertThatIllegalStateException().isThrownBy(entry::string);
  }

  @Test
  void aClosedStoreRefusesUseButItsViewsStillClose() {
    keyspace.setString(key("a", 0), bytes("1"), NO_DEADLINE);
    try (FrozenKeyspace view = keyspace.freeze()) {
      keyspace.delete(key("a", 0));
      store.close();
      assertThatIllegalStateException().isThrownBy(view::next);
      assertThatIllegalStateException().isThrownBy(() -> keyspace.find(key("a", 0)));
    }
    assertThat(store.hasGarbage()).isFalse();
  }
}
