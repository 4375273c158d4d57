package io.baton.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.node.config.Settings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OomScoreTest {
  private boolean replica;

  @Test
  void theScoreFollowsTheRoleAndReturnsToWhatItWas(@TempDir Path dir) throws Exception {
    Path file = Files.writeString(dir.resolve("score"), "100\n");
    var settings = new Settings();
    var score = new OomScore(settings, file, new NodeLog(settings), () -> replica);

    settings.configSet(List.of("oom-score-adj", "yes", "oom-score-adj-values", "10 2000 0"));
    assertThat(file).hasContent("110");
    settings.configSet(List.of("oom-score-adj", "absolute"));
    assertThat(file).hasContent("10");
    replica = true;
    score.review();
    assertThat(file).hasContent("1000");
    settings.configSet(List.of("oom-score-adj", "no"));
    assertThat(file).hasContent("100");
  }
}
