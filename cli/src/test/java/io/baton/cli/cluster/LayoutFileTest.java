package io.baton.cli.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.controller.model.Refusal;
import io.baton.controller.model.Request;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LayoutFileTest {
  @TempDir Path dir;

  @Test
  void aFileAsPeopleSaveItReadsLikeACleanOne() throws IOException {
    String text =
        String.join(
            "\r\n",
            "\uFEFF# Ours",
            "",
            "Shards: 1 ",
            "replicas: '1'",
            "nodes:",
            "- A.example:6379",
            "",
            "- \"b:1\" # new");

    assertThat(read(text)).isEqualTo(new Request.Apply(1, 1, List.of("a.example:6379", "b:1")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          shard: 1/replicas: 0/nodes: [a:1]            | line 1: 'shard' is unknown
          shards: 1/shards: 2/replicas: 0/nodes: [a:1] | line 2: shards is given twice
          shards: one/replicas: 0/nodes: [a:1]         | line 1: 'one' is not a number
          shards: 2/replicas: 0/nodes:/- a:1/- A:1     | line 5: A:1 is named twice
          shards: 1/replicas: 0/nodes:/- a             | line 4: 'a' is not HOST:PORT
          shards: 1/replicas: 0/nodes:/- a: 1          | line 4: a single value
          shards: 1/replicas: 0/nodes: [a:1            | line 3:
          shards: 1/nodes: [a:1]                       | replicas is missing
          shards: 0/replicas: 0/nodes: []              | shards must be between
          shards: 2/replicas: 1/nodes: [a:1]           | take 4, and 1 are named
          /                                            | states no cluster
          """)
  void aMistakeIsRefusedWithItsPlace(String lines, String message) {
    assertThatThrownBy(() -> read(lines.replace('/', '\n')))
        .isInstanceOf(Refusal.class)
        .hasMessageContainingAll("cluster.yaml", message);
  }

  private Request.Apply read(String text) throws IOException {
    return new LayoutFile(Files.writeString(dir.resolve("cluster.yaml"), text)).read();
  }
}
