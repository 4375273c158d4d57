package io.baton.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.FileReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;

/** Reads a password from where it does not show in a command line or a configuration file. */
public final class Secret {
  private Secret() {}

  /** The file's first line. */
  public static String inFile(Path file) throws IOException {
    try (var in = new BufferedReader(new FileReader(file.toFile(), UTF_8))) {
      String line = Objects.requireNonNullElse(in.readLine(), "").replaceFirst("^\uFEFF", "");
      if (line.isEmpty()) {
        throw new IOException("the first line of " + file + " is empty");
      }
      return line;
    }
  }

  public static String inVariable(String name) throws IOException {
    String value = System.getenv().getOrDefault(name, "");
    if (value.isEmpty()) {
      throw new IOException("the variable " + name + " is empty or not set");
    }
    return value;
  }
}
