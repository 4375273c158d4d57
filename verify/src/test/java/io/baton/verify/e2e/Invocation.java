package io.baton.verify.e2e;

import static io.baton.server.Servers.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.cli.local.ServerProgram;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;

/** A run of the {@code baton} command, whose output can be read while it runs. */
final class Invocation implements AutoCloseable {
  private final Path output;
  private final Process process;

  Invocation(Path directory, Object... arguments) throws IOException {
    output = Files.createTempFile(directory, "output", ".txt");
    var builder =
        new ProcessBuilder(
                ServerProgram.batonCommand(Stream.of(arguments).map(Object::toString).toList()))
            .redirectErrorStream(true)
            .redirectOutput(output.toFile());
    // Where a controller keeps the token that it makes.
    builder.environment().put("XDG_STATE_HOME", directory.resolve("state").toString());
    process = builder.start();
  }

  void awaitOutput(String text) {
    eventually(() -> assertThat(Files.readString(output)).contains(text));
  }

  /** Like Ctrl-C. */
  Invocation interrupt() {
    process.destroy();
    return this;
  }

  /** Waits for an exit code, and gives all output. */
  String end(int exitCode) throws IOException, InterruptedException {
    try (var _ = this) {
      boolean ended = process.waitFor(Duration.ofMinutes(2));
      String text = Files.readString(output);
      assertThat(ended).as(text).isTrue();
      assertThat(process.exitValue()).as(text).isEqualTo(exitCode);
      return text;
    }
  }

  @Override
  public void close() {
    process.destroyForcibly();
  }
}
