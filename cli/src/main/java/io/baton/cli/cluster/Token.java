package io.baton.cli.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** The secret that a controller and its clients share. It is kept off the command line. */
public final class Token {
  private static final String VARIABLE = "BATON_CONTROLLER_TOKEN";

  @Option(
      names = "--token-file",
      paramLabel = "FILE",
      scope = CommandLine.ScopeType.INHERIT,
      description = "Holds the API's token (default: the variable " + VARIABLE + ").")
  @Nullable Path file;

  /** Empty if there is none. */
  public String read() throws IOException {
    String token =
        (file == null ? System.getenv().getOrDefault(VARIABLE, "") : Files.readString(file))
            .strip();
    if (!token.matches(file == null ? "[!-~]*" : "[!-~]+")) {
      throw new IOException(
          (file == null ? VARIABLE : file) + " must hold one word of printable ASCII");
    }
    return token;
  }
}
