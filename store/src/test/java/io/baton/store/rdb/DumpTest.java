package io.baton.store.rdb;

import static io.baton.store.Fixtures.bytes;
import static io.baton.store.Fixtures.contents;
import static io.baton.store.Fixtures.key;
import static io.baton.store.Keyspace.NO_DEADLINE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.baton.store.Fixtures;
import io.baton.store.Fixtures.Value;
import io.baton.store.Keyspace;
import io.baton.store.Store;
import io.baton.store.bytes.ByteSink;
import io.baton.store.bytes.Slice;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DumpTest {
  private final Store store = new Store(1, 2);
  private final Keyspace keyspace = store.newKeyspace(Fixtures.SLOTS);

  @AfterEach
  void closeStore() {
    store.close();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 63, 64, 16_383, 16_384, 300_000})
  void aValueComesBackUnderAnotherNameAndDeadline(int length) throws RdbException {
    String text = Fixtures.randomText(new SplittableRandom(1), length);
    restore(dump(text), "b");
    assertThat(contents(keyspace))
        .isEqualTo(Map.of("a", new Value(text, NO_DEADLINE), "b", new Value(text, 9)));
  }

  /** What Valkey 9.1 and Redis 8.8 answer to DUMP. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "00c30a3c02616261e02e010161625000743c1a7a303da280",
        "00c30a3c02616261e02e010161620e00c94d0b94fd5cd105"
      })
  void restoresThePeersPayloads(String hex) throws RdbException {
    restore(HexFormat.of().parseHex(hex), "b");
    assertThat(contents(keyspace)).isEqualTo(Map.of("b", new Value("ab".repeat(30), 9)));
  }

  @Test
  void anyFlippedBitOrLostByteSpoilsTheFooter() {
    byte[] payload = dump("value");
    for (int i = 0; i < payload.length; i++) {
      assertThat(Dump.hasValidFooter(new Slice().set(payload, 0, i))).isFalse();
      payload[i] ^= 4;
      assertThat(Dump.hasValidFooter(Slice.of(payload))).isFalse();
      payload[i] ^= 4;
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, 1})
  void aValueOfTheWrongLengthUnderAGoodChecksumChangesNothing(int extraBytes) {
    byte[] good = dump("x".repeat(300_000));
    ByteSink bad = new ByteSink();
    bad.put(Arrays.copyOf(good, good.length - 10 + extraBytes));
    bad.putLittleEndian(Rdb.VERSION, Short.BYTES);
    Crc64 crc = new Crc64();
    crc.update(bad.array(), 0, bad.size());
    bad.putLittleEndian(crc.value(), Long.BYTES);
    keyspace.setString(key("a"), bytes("kept"), NO_DEADLINE);
    long used = store.usedBytes();

    assertThatExceptionOfType(RdbException.class).isThrownBy(() -> restore(bad.toArray(), "a"));

    assertThat(contents(keyspace)).isEqualTo(Map.of("a", new Value("kept", NO_DEADLINE)));
    Fixtures.reclaimAll(store);
    assertThat(store.usedBytes()).isEqualTo(used);
  }

  private byte[] dump(String value) {
    keyspace.setString(key("a"), bytes(value), NO_DEADLINE);
    return Dump.serialize(keyspace.find(key("a")));
  }

  private void restore(byte[] payload, String name) throws RdbException {
    Dump.restore(Slice.of(payload), keyspace, key(name), 9);
  }
}
