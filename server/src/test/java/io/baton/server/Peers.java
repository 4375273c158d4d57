package io.baton.server;

import static org.junit.jupiter.api.Assumptions.abort;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Pattern;

/** Finds the programs of Valkey and Redis, for the tests that run beside them. */
public final class Peers {
  private Peers() {}

  /**
   * The program of this name on the PATH. Without one the test is skipped, or fails if the system
   * property {@code baton.requirePeers} is true.
   */
  public static Path executable(String name) {
    String missing = name + " is not on the PATH";
    Optional<Path> found =
        Pattern.compile(File.pathSeparator)
            .splitAsStream(System.getenv().getOrDefault("PATH", ""))
            .map(directory -> Path.of(directory, name))
            .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
            .findFirst();
    if (found.isEmpty() && Boolean.getBoolean("baton.requirePeers")) {
      throw new AssertionError(missing + ", and baton.requirePeers is set");
    }
    return found.orElseGet(() -> abort(missing));
  }
}
