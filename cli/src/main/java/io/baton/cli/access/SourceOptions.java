package io.baton.cli.access;

import io.baton.net.Access;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How {@code baton import} reaches its source, which shares nothing with its target. */
public final class SourceOptions {
  private static final String VARIABLE = "BATON_SOURCE_PASSWORD";

  private final TlsOptions tls = new TlsOptions();

  @Option(names = "--source-user", paramLabel = "NAME", description = "Like --user, for SOURCE.")
  String user = "";

  @Option(
      names = "--source-password-file",
      paramLabel = "FILE",
      description = "Default: the variable " + VARIABLE + ".")
  @Nullable Path passwordFile;

  @Option(names = "--source-tls", description = "Like --tls, for SOURCE.")
  void setTls(boolean dials) {
    tls.dials = dials;
  }

  @Option(names = "--source-cacert", paramLabel = "FILE", description = "Like --cacert.")
  void setAuthorities(Path file) {
    tls.authorities = file;
  }

  @Option(names = "--source-cert", paramLabel = "FILE", description = "Like --cert.")
  void setCertificate(Path file) {
    tls.certificate = file;
  }

  @Option(names = "--source-key", paramLabel = "FILE", description = "Like --key.")
  void setKey(Path file) {
    tls.key = file;
  }

  public Access read() throws IOException {
    return new Access(AccessOptions.credentials(user, passwordFile, VARIABLE), tls.forDialling());
  }
}
