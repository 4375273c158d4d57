package io.baton.store.rdb;

import static io.baton.store.Fixtures.contents;
import static io.baton.store.Fixtures.key;
import static io.baton.store.Fixtures.text;
import static io.baton.store.Keyspace.NO_DEADLINE;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.baton.store.Fixtures;
import io.baton.store.Fixtures.Value;
import io.baton.store.FrozenKeyspace;
import io.baton.store.Keyspace;
import io.baton.store.Store;
import io.baton.store.bytes.ByteSink;
import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Slice;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RdbTest {
  private static final String END_WITHOUT_CHECKSUM = "ff 0000000000000000";

  private final Store store = new Store(1, 2);
  private final Keyspace source = store.newKeyspace(Fixtures.SLOTS);
  private final SplittableRandom random = new SplittableRandom(1);

  @AfterEach
  void closeStore() {
    store.close();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 13, 5000, 1 << 20})
  void aFileSurvivesAnyChunking(int longestChunk) throws RdbException {
    Fixtures.fill(source, 300, 200_000, random);
    Loaded loaded = load(save(longestChunk), longestChunk);
    assertThat(loaded.reader.finished()).isTrue();
    assertThat(loaded.databases).containsOnlyKeys(1);
    assertThat(contents(loaded.databases.get(1))).isEqualTo(contents(source));
    assertThat(loaded.aux).isEqualTo(Map.of("name", "value"));
  }

  @Test
  void bytesAfterTheEndAreLeftToTheCaller() throws RdbException {
    byte[] file = save(100);
    RdbReader reader = new Loaded().reader;
    assertThat(reader.feed(Arrays.copyOf(file, file.length + 40), 0, file.length + 40))
        .isEqualTo(file.length);
    assertThat(reader.feed(file, 0, file.length)).isZero();
  }

  @Test
  void aTruncatedFileNeverFinishes() throws RdbException {
    Fixtures.fill(source, 10, 30, random);
    byte[] file = save(100);
    for (int length = 0; length < file.length; length++) {
      assertThat(load(Arrays.copyOf(file, length), 50).reader.finished()).isFalse();
    }
  }

  @Test
  void aFileWithAnyBitFlippedNeverFinishes() {
    Fixtures.fill(source, 10, 30, random);
    byte[] file = save(100);
    // The header is left out: an older version's has no checksum to verify.
    for (int bit = 9 * Byte.SIZE; bit < file.length * Byte.SIZE; bit++) {
      byte[] damaged = file.clone();
      damaged[bit / Byte.SIZE] ^= (byte) (1 << (bit % Byte.SIZE));
      try {
        assertThat(load(damaged, 50).reader.finished()).isFalse();
      } catch (RdbException e) {
        assertThat(e.getMessage()).matches(".+ at byte \\d+");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"REDIS0009", "REDIS0014", "VALKEY080"})
  void readsEveryOpcodeAndEncodingOfThePeers(String header) throws RdbException {
    byte[] file =
        file(
            header,
            "fa 01 6e c0 40", // aux n = 64
            "fe 00 fb 04 02 f4 4100 04 02", // database 0, and its and a slot's sizes
            "fc e803000000000000 f8 05 00 01 61 c0 ff", // a deadline, an idle time, a = -1
            "fd 02000000 f9 07 00 01 62 c1 3930", // a deadline in seconds, a frequency, b = 12345
            "00 c0 07 c2 00000080", // 7 = the lowest int
            "00 01 63 c3 08 10 01 7879 2001 e00201", // c = "xy" 8 times, with both kinds of match
            END_WITHOUT_CHECKSUM);
    Loaded loaded = load(file, 3);
    assertThat(loaded.reader.finished()).isTrue();
    assertThat(loaded.aux).isEqualTo(Map.of("n", "64"));
    assertThat(contents(loaded.databases.get(0)))
        .isEqualTo(
            Map.of(
                "a", new Value("-1", 1000),
                "b", new Value("12345", 2000),
                "7", new Value("-2147483648", NO_DEADLINE),
                "c", new Value("xy".repeat(8), NO_DEADLINE)));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 100})
  void readsOnAfterValkeysNoteOfAnImport(int longestChunk) throws RdbException {
    byte[] file =
        file(
            "VALKEY080",
            "f3 01 6a 02 00 05 6c22 6c22", // job j, for the slots 0 to 5 and 11298
            "00 01 61 01 78", // a = x
            END_WITHOUT_CHECKSUM);
    Loaded loaded = load(file, longestChunk);
    assertThat(loaded.reader.finished()).isTrue();
    assertThat(contents(loaded.databases.get(0))).containsOnlyKeys("a");
  }

  @Test
  void aLongCompressedStringMayReferToTheFarEndOfItsWindow() throws RdbException {
    String period = Fixtures.randomText(random, 8192);
    ByteSink lzf = new ByteSink();
    for (int i = 0; i < period.length(); i += 32) {
      lzf.putByte(31);
      lzf.put(Fixtures.bytes(period), i, 32);
    }
    for (int i = 0; i < 32 * 30; i++) {
      lzf.put(hex("ff f7 ff")); // 256 bytes from 8192 back
    }
    ByteSink file = new ByteSink();
    file.put(file("REDIS0011", "00 01 61 c3"));
    Rdb.putLength(file, lzf.size());
    Rdb.putLength(file, 31L * period.length());
    file.put(lzf.toArray());
    file.put(hex(END_WITHOUT_CHECKSUM));
    Keyspace loaded = load(file.toArray(), 100).databases.get(0);
    assertThat(text(loaded.find(key("a")).string())).isEqualTo(period.repeat(31));
  }

  @Test
  void aDeclaredLengthAllocatesNothing() throws RdbException {
    Loaded loaded = load(file("REDIS0011", "00 01 61 80 20000000 78"), 100);
    assertThat(loaded.reader.finished()).isFalse();
    assertThat(store.usedBytes()).isZero();
  }

  @ParameterizedTest
  @CsvSource({
    "GARBAGE00, '', not an RDB file: no REDIS or VALKEY header at byte 0",
    "REDIS0099, '', unsupported RDB version 99 at byte 8",
    "REDIS0011, 63, unsupported value type or opcode 99 at byte 9",
    "REDIS0014, f3, unsupported value type or opcode 243 at byte 9",
    "REDIS0011, f7 81 7edfe29dd7b1d002 06, a damaged record of the module ft_index0 at byte 19",
    "REDIS0011, 00 82, unknown length encoding 130 at byte 10",
    "REDIS0011, 00 80 20000001, a string of 536870913 bytes exceeds 512 MB at byte 14",
    "REDIS0011, fe 81 ffffffffffffffff, impossible database number 18446744073709551615 at byte 18",
    "REDIS0011, 00 c3 02 03 2000, a compressed string refers to bytes before its start at byte 14",
    "REDIS0011, 00 c3 02 03 0078, a compressed string does not have its declared length at byte 14",
    "REDIS0011, ff 0100000000000000, the data does not match its checksum at byte 10",
  })
  void aRefusalNamesItsCauseAndOffset(String header, String body, String message) {
    for (int longestChunk : new int[] {1, 100}) {
      assertThatExceptionOfType(RdbException.class)
          .isThrownBy(() -> load(file(header, body), longestChunk))
          .withMessage(message);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 7, 100_000})
  void aModulesRecordIsPassedOver(int longestChunk) throws RdbException {
    String numbers = "02 02 01 05 03 00000000 04 0000000000000000";
    String strings = "05 00 05 c0 07 05 c3 04 04 0078 2000 05 80 00008000" + "ff".repeat(0x8000);
    Loaded loaded =
        load(
            file(
                "REDIS0012",
                "f7 81 7edfe29dd7b1d002",
                numbers,
                strings,
                "00",
                "00 01 61 01 62",
                END_WITHOUT_CHECKSUM),
            longestChunk);

    assertThat(loaded.reader.finished()).isTrue();
    assertThat(loaded.modules).containsExactly("ft_index0");
    assertThat(loaded.databases.get(0).size()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 100})
  void aModulesKeyIsRefusedWithTheModulesName(int longestChunk) {
    assertThatExceptionOfType(RdbException.class)
        .isThrownBy(() -> load(file("REDIS0012", "07 01 61 81 45e25238df912c03"), longestChunk))
        .withMessage("unsupported data of the module ReJSON-RL at byte 20");
  }

  /** Saves {@link #source} as database 1. */
  private byte[] save(int budgetBytes) {
    ByteSink out = new ByteSink();
    try (FrozenKeyspace view = source.freeze()) {
      RdbAux aux = new RdbAux("name", Slice.of("value".getBytes(US_ASCII)));
      RdbWriter writer = new RdbWriter(Arrays.asList(null, view), List.of(aux).iterator());
      boolean finished;
      do {
        int before = out.size();
        finished = writer.step(out, budgetBytes);
        assertThat(out.size() - before).isLessThan(budgetBytes + 40);
      } while (!finished);
    }
    Crc64 crc = new Crc64();
    crc.update(out.array(), 0, out.size());
    out.putLittleEndian(crc.value(), Long.BYTES);
    return out.toArray();
  }

  private Loaded load(byte[] file, int longestChunk) throws RdbException {
    Loaded loaded = new Loaded();
    for (int at = 0; at < file.length && !loaded.reader.finished(); ) {
      int length = Math.min(1 + random.nextInt(longestChunk), file.length - at);
      at += loaded.reader.feed(file, at, length);
    }
    return loaded;
  }

  private static byte[] file(String header, String... body) {
    return hex(HexFormat.of().formatHex(header.getBytes(US_ASCII)) + String.join("", body));
  }

  private static byte[] hex(String digits) {
    return HexFormat.of().parseHex(digits.replace(" ", ""));
  }

  private final class Loaded implements RdbReader.Target {
    final Map<Integer, Keyspace> databases = new HashMap<>();
    final Map<String, String> aux = new HashMap<>();
    final List<String> modules = new ArrayList<>();
    final RdbReader reader = new RdbReader(this);

    @Override
    public void moduleSkipped(String module) {
      modules.add(module);
    }

    @Override
    public Keyspace database(int index) {
      return databases.computeIfAbsent(index, _ -> store.newKeyspace(Fixtures.SLOTS));
    }

    @Override
    public void aux(String name, Bytes value) {
      aux.put(name, text(value));
    }

    @Override
    public int slotOf(byte[] bytes, int offset, int length) {
      return Fixtures.slotOf(bytes, offset, length);
    }
  }
}
