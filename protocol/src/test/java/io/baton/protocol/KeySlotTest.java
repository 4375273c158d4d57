package io.baton.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class KeySlotTest {
  @Test
  void matchesTheCheckValueOfCrc16Xmodem() {
    assertThat(slot("123456789")).isEqualTo(0x31c3);
  }

  @Test
  void hashesOnlyTheFirstTagThatIsNotEmpty() {
    assertThat(slot("a{user}b{other}")).isEqualTo(slot("user"));
    assertThat(slot("a{{user}}")).isEqualTo(slot("{user"));
    assertThat(slot("a{}{user}")).isEqualTo(bitByBit("a{}{user}".getBytes(UTF_8)));
  }

  @Property(seed = "1")
  void agreesWithTheDefinition(@ForAll byte[] key) {
    for (int i = 0; i < key.length; i++) {
      key[i] = key[i] == '{' ? 0 : key[i];
    }
    assertThat(KeySlot.of(key)).isEqualTo(bitByBit(key));
  }

  private static int slot(String key) {
    return KeySlot.of(key.getBytes(UTF_8));
  }

  private static int bitByBit(byte[] key) {
    int crc = 0;
    for (byte b : key) {
      crc ^= (b & 0xff) << 8;
      for (int bit = 0; bit < 8; bit++) {
        crc = (crc & 0x8000) == 0 ? crc << 1 : (crc << 1) ^ 0x1021;
      }
    }
    return crc & 16383;
  }

  @Test
  void everySlotHasATag() {
    for (int slot = 0; slot < KeySlot.COUNT; slot++) {
      assertThat(KeySlot.of(("-{" + SlotTags.of(slot) + "}-").getBytes(UTF_8))).isEqualTo(slot);
    }
    assertThat(SlotTags.of(0)).isEqualTo("06S");
  }
}
