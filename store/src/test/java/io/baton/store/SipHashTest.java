package io.baton.store;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SipHashTest {
  /** OpenSSL's SipHash-1-3 of the bytes 0, 1, 2 and so on, under the key 0, 1, ..., 15. */
  @ParameterizedTest
  @CsvSource({
    "0, abac0158050fc4dc",
    "1, c9f49bf37d57ca93",
    "7, d3927d989bb11140",
    "8, 369095118d299a8e",
    "15, d320d86d2a519956",
    "16, cc4fdd1a7d908b66",
    "63, 9d199062b7bbb3a8",
  })
  void agreesWithTheReference(int length, String expected) {
    int offset = 3;
    byte[] bytes = new byte[offset + length + 1];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) (i - offset);
    }
    long hash = new SipHash(0x0706050403020100L, 0x0f0e0d0c0b0a0908L).hash(bytes, offset, length);
    assertThat(hash).isEqualTo(Long.parseUnsignedLong(expected, 16));
  }
}
