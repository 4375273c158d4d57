package io.baton.cli.cluster;

import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** The secret that a controller and its clients share. It is kept off the command line. */
public final class TokenOptions {
  private static final String VARIABLE = "BATON_CONTROLLER_TOKEN";

  @Option(
      names = "--token-file",
      paramLabel = "FILE",
      scope = CommandLine.ScopeType.INHERIT,
      description = "Holds the API's token (default: the variable " + VARIABLE + ").")
  @Nullable Path file;

  /** The one that was given, or else the one that a controller of this user's has made. */
  Function<Endpoint, String> forMembers() throws IOException {
    String given = read();
    return given.isEmpty() ? OwnerToken.ofThisUser()::forMember : _ -> given;
  }

  /** Empty if there is none. */
  public String read() throws IOException {
    if (file != null) {
      return inFile(file);
    }
    String token = System.getenv().getOrDefault(VARIABLE, "").strip();
    return token.isEmpty() ? token : requireWord(token, VARIABLE);
  }

  static String inFile(Path file) throws IOException {
    return requireWord(Files.readString(file).replaceFirst("^\uFEFF", "").strip(), file);
  }

  private static String requireWord(String token, Object source) throws IOException {
    if (!token.matches("[!-~]+")) {
      throw new IOException(source + " must hold one word of printable ASCII");
    }
    return token;
  }
}
