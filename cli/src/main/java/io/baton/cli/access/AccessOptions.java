package io.baton.cli.access;

import io.baton.net.Access;
import io.baton.net.Secret;
import io.baton.protocol.peer.Credentials;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** How a command reaches nodes. The password is kept off the command line. */
public final class AccessOptions {
  private static final String VARIABLE = "BATON_PASSWORD";

  @Option(names = "--user", paramLabel = "NAME", description = "Who logs in to the nodes.")
  String user = "";

  @Option(
      names = "--password-file",
      paramLabel = "FILE",
      description = "Holds the password (default: the variable " + VARIABLE + ").")
  @Nullable Path passwordFile;

  @Mixin final TlsOptions tls = new TlsOptions();

  public Access read() throws IOException {
    return read(VARIABLE);
  }

  /** The same, but a variable of the command's own comes before the common one. */
  public Access read(String ownVariable) throws IOException {
    String variable = System.getenv(ownVariable) == null ? VARIABLE : ownVariable;
    return new Access(credentials(user, passwordFile, variable), tls.forDialling());
  }

  public static Credentials credentials(String user, @Nullable Path file, String variable)
      throws IOException {
    String password =
        file == null ? System.getenv().getOrDefault(variable, "") : Secret.inFile(file);
    if (password.isEmpty() && !user.isEmpty() && !user.equals("default")) {
      throw new IOException("the user " + user + " needs a password, in a file or in " + variable);
    }
    return new Credentials(user, password);
  }
}
