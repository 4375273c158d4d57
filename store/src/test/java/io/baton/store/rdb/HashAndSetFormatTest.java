package io.baton.store.rdb;

import static io.baton.store.Fixtures.bytes;
import static io.baton.store.Fixtures.key;
import static io.baton.store.Keyspace.NO_DEADLINE;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.store.Contents;
import io.baton.store.Fixtures;
import io.baton.store.Fixtures.Value;
import io.baton.store.FrozenKeyspace;
import io.baton.store.FrozenSlot;
import io.baton.store.Keyspace;
import io.baton.store.Store;
import io.baton.store.bytes.ByteSink;
import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Slice;
import io.baton.store.hash.HashValue;
import io.baton.store.hash.SetValue;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HashAndSetFormatTest implements RdbReader.Target {
  @AutoClose private final Store store = new Store(1, 2);
  private final Keyspace source = store.newKeyspace(Fixtures.SLOTS);
  private final Keyspace target = store.newKeyspace(Fixtures.SLOTS);

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFileIsWrittenInStepsAndLoadsFromAnyCut(boolean timed) throws RdbException {
    fill(timed);
    ByteSink file = new ByteSink();
    try (FrozenKeyspace view = source.freeze()) {
      RdbWriter writer = new RdbWriter(List.of(view), Collections.emptyIterator());
      for (int before = 0; !writer.step(file, 500); before = file.size()) {
        assertThat(file.size() - before).isLessThan(600);
      }
    }
    file.putLittleEndian(0, Long.BYTES);
    RdbReader reader = new RdbReader(this);
    for (int at = 0; at < file.size(); at += 3) {
      reader.feed(file.array(), at, Math.min(3, file.size() - at));
    }

    assertThat(new String(file.array(), 0, 9, US_ASCII))
        .isEqualTo(timed ? "VALKEY080" : "REDIS0011");
    assertThat(reader.finished()).isTrue();
    assertTargetEqualsSource();
  }

  @Test
  void aSlotMovesInPartsThatEachStandAlone() throws RdbException {
    fill(true);
    for (int slot = 0; slot < Fixtures.SLOTS; slot++) {
      try (FrozenSlot view = source.freeze(slot)) {
        PieceWriter writer = new PieceWriter();
        for (boolean finished = false; !finished; ) {
          ByteSink chunk = new ByteSink();
          finished = writer.step(view, chunk, 2000);
          assertThat(chunk.size()).isLessThan(3200);
          new PieceReader(Fixtures::slotOf)
              .apply(new Slice().set(chunk.array(), 0, chunk.size()), target);
        }
      }
    }
    assertTargetEqualsSource();
  }

  @ParameterizedTest
  @CsvSource({
    "intset, 11, 0b 0c 02000000 02000000 ffff 0500, -1= 5=",
    "set listpack, 11, 14 0c 0c000000 0200 816102 0701 ff, 7= a=",
    "zipmap, 2, 09 09 01 0161 0102620000 ff, a=b",
    "ziplist, 9, 0d 10 10000000 0d000000 0200 000161 03f8 ff, a=7",
    "hash listpack, 11, 10 0d 0d000000 0200 816102 dfff02 ff, a=-1",
    "Valkey's deadlines, 80, 16 02 0161c001 0500000000000000 0162c002 ffffffffffffffff, a=1@5 b=2",
    "Redis's early deadlines, 12, 16 02 05 0161c001 00 0162c002, a=1@5 b=2",
    "Redis's early listpack, 12, 17 0e 0e000000 0300 816102 0101 0501 ff, a=1@5",
    "Redis's deadlines, 14, 18 0500000000000000 02 030161c001 000162c002, a=1@7 b=2",
    "Redis's listpack, 14, 19 0500000000000000 0e 0e000000 0300 816102 0101 0501 ff, a=1@5"
  })
  void everyEncodingIsRestoredAndNoDamageToItGetsPastTheChecks(
      String name, int version, String hex, String expected) throws RdbException {
    byte[] body = HexFormat.of().parseHex(hex.replace(" ", ""));
    restore(body, version);
    assertThat(describe(Contents.of(target.find(key("k"))))).as(name).isEqualTo(expected);

    for (int bit = Byte.SIZE; bit < body.length * Byte.SIZE; bit++) {
      byte[] damaged = body.clone();
      damaged[bit / Byte.SIZE] ^= (byte) (1 << (bit % Byte.SIZE));
      try {
        restore(damaged, version);
      } catch (RdbException _) {
        // Some flips only make another sound value. Any other exception fails the test.
      }
      assertThat(Contents.of(target.find(key("k")))).isNotEmpty();
    }
    target.clear();
    Fixtures.reclaimAll(store);
    assertThat(store.usedBytes()).isZero();
  }

  @ParameterizedTest
  @CsvSource({
    "02 02 0161 0161, member twice",
    "02 00, empty",
    "0b 0c 02000000 02000000 0500 0500, out of order",
    "0b 0c 02000000 03000000 0400 0500, wrong size",
    "14 0d 0d000000 0200 816102 816102 ff, member twice",
    "14 0a 0a000000 0100 816103 ff, back link",
    "14 0a 0a000000 0200 816102 ff, wrong count",
    "04 02 0161 0131 0161 0132, field twice",
    "10 0a 0a000000 0100 816102 ff, lacks an item",
    "16 01 0161 0131 feffffffffffffff, impossible deadline"
  })
  void unsoundValuesAreRefusedWithTheirCause(String hex, String cause) {
    assertThatThrownBy(() -> restore(HexFormat.of().parseHex(hex.replace(" ", "")), 80))
        .isInstanceOf(RdbException.class)
        .hasMessageContaining(cause);
    assertThat(store.usedBytes()).isZero();
  }

  @Override
  public Keyspace database(int index) {
    return target;
  }

  @Override
  public void aux(String name, Bytes value) {
    throw new AssertionError("the files here have no aux field " + name);
  }

  @Override
  public int slotOf(byte[] bytes, int offset, int length) {
    return Fixtures.slotOf(bytes, offset, length);
  }

  private void fill(boolean timed) {
    for (int size : List.of(1, 20, 3000)) {
      try (HashValue hash = HashValue.edit(source, key("hash" + size));
          SetValue set = SetValue.edit(source, key("set" + size));
          SetValue integers = SetValue.edit(source, key("integers" + size))) {
        for (int i = 0; i < size; i++) {
          hash.put(bytes("f" + i), bytes("v" + i), timed && i % 7 == 3 ? i : NO_DEADLINE);
          set.add(bytes("m" + i));
          integers.add(bytes("" + i * i));
        }
      }
    }
    source.setDeadline(key("hash3000"), 99);
  }

  private void assertTargetEqualsSource() {
    assertThat(Contents.of(target)).hasSize(9).isEqualTo(Contents.of(source));
    assertThat(target.find(key("hash3000")).deadline()).isEqualTo(99);
    assertThat(target.find(key("integers20")).encoding()).isEqualTo("intset");
  }

  private void restore(byte[] body, int version) throws RdbException {
    byte[] payload = Payloads.of(body, version);
    Dump.restore(Slice.of(payload), target, key("k"), NO_DEADLINE);
  }

  private static String describe(Map<String, Value> elements) {
    StringBuilder text = new StringBuilder();
    new TreeMap<>(elements)
        .forEach(
            (name, value) -> {
              text.append(' ').append(name).append('=').append(value.text());
              text.append(value.deadline() == NO_DEADLINE ? "" : "@" + value.deadline());
            });
    return text.substring(1);
  }
}
