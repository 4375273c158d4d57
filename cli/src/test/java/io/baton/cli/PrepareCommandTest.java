package io.baton.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PrepareCommandTest {
  @Test
  void itRemovesOldCachesAndWhatAKilledRunLeft(@TempDir Path dir) throws IOException {
    Files.createFile(dir.resolve("baton.jar"));
    Files.createFile(dir.resolve("baton-25.0.1.aot"));
    Files.createFile(Files.createTempDirectory(dir, "training").resolve("cache"));

    PrepareCommand.removeOutdated(dir);

    assertThat(dir.toFile().list()).containsExactly("baton.jar");
  }
}
