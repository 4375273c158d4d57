package io.baton.store.rdb;

import static io.baton.store.Fixtures.bytes;
import static io.baton.store.Fixtures.key;
import static io.baton.store.Fixtures.randomText;
import static io.baton.store.Keyspace.NO_DEADLINE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.store.Fixtures;
import io.baton.store.FrozenSlot;
import io.baton.store.Key;
import io.baton.store.Keyspace;
import io.baton.store.Store;
import io.baton.store.bytes.ByteSink;
import io.baton.store.bytes.Slice;
import io.baton.store.digest.Digest;
import io.baton.store.hash.HashValue;
import io.baton.store.hash.SetValue;
import io.baton.store.list.ListValue;
import io.baton.store.memory.StoreFullException;
import io.baton.store.sortedset.SortedSetValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Size hints and runs of elements, which must change nothing but speed. */
class BulkLoadTest {
  private static final int ELEMENTS = 30_000;

  @AutoClose private final Store store = new Store(1, 2);
  @AutoClose private final Store other = new Store(3, 4);
  private final Keyspace source = store.newKeyspace(1);
  private final Keyspace target = other.newKeyspace(1);

  @ParameterizedTest
  @ValueSource(strings = {"keys", "hash", "set", "zset", "list"})
  void whatArrivesInBulkIsEqualAndNoLarger(String kind) throws RdbException {
    fill(kind, new Random(1));
    for (Slice frame : frames()) {
      new PieceReader((_, _, _) -> 0).apply(frame, target);
    }
    assertThat(digestOf(target)).isEqualTo(digestOf(source));

    target.clear();
    var reader = new PieceReader((_, _, _) -> 0);
    for (Slice frame : frames()) {
      reader.apply(frame, target);
    }
    assertThat(digestOf(target)).isEqualTo(digestOf(source));
    assertThat(target.bytes(0)).isLessThan(source.bytes(0) * 103 / 100);
  }

  @ParameterizedTest
  @ValueSource(strings = {"keys", "hash", "set", "zset", "list"})
  void runningOutOfMemoryAnywhereLeaksNothing(String kind) throws RdbException {
    Random random = new Random(2);
    fill(kind, random);
    List<Slice> frames = frames();
    for (int attempt = 0; attempt < 10; attempt++) {
      other.allocator().limitTo(random.nextLong(source.bytes(0) / 2));
      var reader = new PieceReader((_, _, _) -> 0);
      assertThatThrownBy(
              () -> {
                for (Slice frame : frames) {
                  reader.apply(frame, target);
                }
              })
          .isInstanceOf(StoreFullException.class);
      target.clear();
      Fixtures.reclaimAll(other);
      assertThat(other.usedBytes()).isZero();
    }
  }

  @Test
  void aHintThatIsFarTooLargeCostsMemoryOnlyForKeysThatCome() {
    target.expect(0, Long.MAX_VALUE);
    for (int i = 0; i < 1000; i++) {
      target.setString(key("key:" + i, 0), bytes("value"), NO_DEADLINE);
    }
    assertThat(target.size()).isEqualTo(1000);
    assertThat(target.bytes(0)).isLessThan(100_000);
  }

  private void fill(String kind, Random random) {
    Key key = key("collection", 0);
    for (int i = 0; i < ELEMENTS; i++) {
      Slice name = bytes(i % 7 == 0 ? "" + i : i + randomText(random, i % 1000 == 0 ? 5000 : 10));
      switch (kind) {
        case "keys" -> source.setString(key("key:" + i, 0), name, NO_DEADLINE);
        case "hash" -> {
          try (HashValue hash = HashValue.edit(source, key)) {
            hash.put(
                name,
                bytes("v".repeat(i % 9000 == 0 ? 70_000 : i % 20)),
                i % 5 == 0 ? 1L << 50 : NO_DEADLINE);
          }
        }
        case "set" -> {
          try (SetValue set = SetValue.edit(source, key)) {
            set.add(name);
          }
        }
        case "zset" -> {
          try (SortedSetValue set = SortedSetValue.edit(source, key)) {
            set.put(name, random.nextInt(ELEMENTS / 4));
          }
        }
        default -> {
          try (ListValue list = ListValue.edit(source, key)) {
            list.insert(i, name);
          }
        }
      }
    }
  }

  private List<Slice> frames() {
    List<Slice> frames = new ArrayList<>();
    try (FrozenSlot slot = source.freeze(0)) {
      var writer = new PieceWriter();
      for (boolean done = false; !done; ) {
        ByteSink out = new ByteSink();
        done = writer.step(slot, out, 32 * 1024);
        frames.add(Slice.of(out.toArray()));
      }
    }
    return frames;
  }

  private static long digestOf(Keyspace keyspace) {
    var digest = new Digest(0);
    keyspace.scan(0, Integer.MAX_VALUE, entry -> digest.add(0, entry));
    return digest.value();
  }
}
