package io.baton.verify.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Runs a program such as valkey-cli to its end. */
public final class Tool {
  private static final Duration LIMIT = Duration.ofMinutes(5);

  private Tool() {}

  /** One of the benchmark's programs in other languages. */
  static Path source(String name) {
    return Path.of(System.getProperty("baton.root"), "verify", "src", "main", "bench", name);
  }

  /** Gives all that the program printed. Throws, quoting that, if it fails or takes too long. */
  public static String run(List<String> command) throws IOException, InterruptedException {
    return run(command, LIMIT);
  }

  public static String run(List<String> command, Duration limit)
      throws IOException, InterruptedException {
    Path output = Files.createTempFile("baton-tool-", ".txt");
    try {
      Process process =
          new ProcessBuilder(command)
              .redirectErrorStream(true)
              .redirectOutput(output.toFile())
              .start();
      try {
        process.getOutputStream().close();
        boolean ended = process.waitFor(limit);
        String text = Files.readString(output).strip();
        if (!ended || process.exitValue() != 0) {
          String outcome = ended ? "exited with code " + process.exitValue() : "did not end";
          throw new IOException(String.join(" ", command) + " " + outcome + ": " + text);
        }
        return text;
      } finally {
        process.destroyForcibly();
      }
    } finally {
      Files.delete(output);
    }
  }
}
