package io.baton.store.rdb;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class Crc64Test {
  @Test
  void hasTheCheckValueOfRedissCrc() {
    Crc64 crc = new Crc64();
    crc.update("123456789".getBytes(US_ASCII), 0, 9);
    assertThat(crc.value()).isEqualTo(0xe9c6d914c4b8d9caL);
  }

  @Property(tries = 100, seed = "1")
  void wordsAndSingleBytesAgree(@ForAll byte[] bytes) {
    Crc64 whole = new Crc64();
    whole.update(bytes, 0, bytes.length);
    Crc64 single = new Crc64();
    for (int i = 0; i < bytes.length; i++) {
      single.update(bytes, i, 1);
    }
    assertThat(whole.value()).isEqualTo(single.value());
  }
}
