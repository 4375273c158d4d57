package io.baton.store.rdb;

import static io.baton.store.Fixtures.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.store.Fixtures;
import io.baton.store.Key;
import io.baton.store.Keyspace;
import io.baton.store.Store;
import io.baton.store.bytes.Slice;
import io.baton.store.sortedset.SortedSetValue;
import java.util.HexFormat;
import java.util.StringJoiner;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SortedSetFormatTest {
  private static final Key KEY = Fixtures.key("k", 0);

  @AutoClose private final Store store = new Store(1, 2);
  private final Keyspace keyspace = store.newKeyspace(1);

  @ParameterizedTest
  @CsvSource({
    "03 03 0161 03312e35 0162 ff 0163 fe, b=-Infinity a=1.5 c=Infinity",
    "05 02 0161 000000000000f83f c007 00000000000000c0, 7=-2.0 a=1.5",
    "0c 10 10000000 0d000000 0200 000161 03f8 ff, a=7.0",
    "11 14 14000000 0400 816102 0701 816202 83696e6604 ff, a=7.0 b=Infinity"
  })
  void everyEncodingIsRestoredAndDamageIsRefusedOrHarmless(String hex, String expected)
      throws RdbException {
    byte[] body = parse(hex);
    restore(body);
    assertThat(contents()).isEqualTo(expected);

    for (int bit = Byte.SIZE; bit < body.length * Byte.SIZE; bit++) {
      byte[] damaged = body.clone();
      damaged[bit / Byte.SIZE] ^= (byte) (1 << (bit % Byte.SIZE));
      try {
        restore(damaged);
      } catch (RdbException _) {
        // The key keeps what it had.
      }
      assertThat(contents()).isNotEmpty().doesNotContain("NaN");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "03 02 0161 0131 0161 0132, member twice",
    "03 01 0161 fd, not a number",
    "03 01 0161 023166, not a number",
    "05 01 0161 000000000000f87f, not a number",
    "05 00, empty",
    "11 0a 0a000000 0100 816102 ff, lacks an item"
  })
  void unsoundValuesAreRefusedWithTheirCause(String hex, String cause) {
    assertThatThrownBy(() -> restore(parse(hex)))
        .isInstanceOf(RdbException.class)
        .hasMessageContaining(cause);
    assertThat(store.usedBytes()).isZero();
  }

  private static byte[] parse(String hex) {
    return HexFormat.of().parseHex(hex.replace(" ", ""));
  }

  private void restore(byte[] body) throws RdbException {
    byte[] payload = Payloads.of(body, Rdb.VERSION);
    Dump.restore(Slice.of(payload), keyspace, KEY, Keyspace.NO_DEADLINE);
  }

  private String contents() {
    SortedSetValue set = SortedSetValue.of(keyspace.find(KEY));
    StringJoiner all = new StringJoiner(" ");
    set.forEach(0, set.size(), false, (member, score) -> all.add(text(member) + "=" + score));
    return all.toString();
  }
}
