package io.baton.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProcessTitleTest {
  @ParameterizedTest
  @CsvSource({
    "a.conf|--requirepass|hush|--port|1,    a.conf|--requirepass|--port|1",
    "--RequirePass=hush,                    --RequirePass",
    "--masterauth hush|--primaryauth|hush,  --masterauth|--primaryauth",
    "--cluster-bus-secret|hush,             --cluster-bus-secret",
    "--tls-key-file-pass|hush,              --tls-key-file-pass",
    "--tls-client-key-file-pass|hush,       --tls-client-key-file-pass",
    "--user|app|on|>hush|--save|,           --user|--save|",
    "--requirepass-file|f|--primaryuser|u,  --requirepass-file|f|--primaryuser|u"
  })
  void onlyTheValuesOfSecretsGo(String given, String shown) {
    assertThat(ProcessTitle.withoutSecrets(List.of(given.split("\\|", -1))))
        .containsExactly(shown.split("\\|", -1));
  }
}
