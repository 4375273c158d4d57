package io.baton.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CipherListTest {
  private static final List<String> OFFERED =
      List.of(
          "TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384",
          "TLS_DHE_RSA_WITH_AES_128_GCM_SHA256",
          "TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA");

  @ParameterizedTest
  @CsvSource({
    "DEFAULT:!MEDIUM,012",
    "HIGH:!aNULL:!SHA1:ECDSA,01",
    "EDH+AESGCM:EECDH+AESGCM,10",
    "ALL:+AES256,120",
    "ALL:-AESGCM:DHE,21",
    "ECDHE-RSA-AES256-GCM-SHA384:AES128-SHA,0"
  })
  void aListChoosesAndOrders(String list, String places) throws Exception {
    assertThat(choose(list))
        .isEqualTo(places.chars().mapToObj(place -> OFFERED.get(place - '0')).toList());
  }

  @Test
  void anUnknownWordOrAnEmptyChoiceIsRefused() {
    assertThatThrownBy(() -> choose("ALL:!WEAK")).hasMessageContaining("'WEAK'");
    assertThatThrownBy(() -> choose("RC4")).hasMessageContaining("leaves none");
  }

  private static List<String> choose(String list) throws IOException {
    return CipherList.choose(List.of(list.split(":", -1)), OFFERED);
  }
}
