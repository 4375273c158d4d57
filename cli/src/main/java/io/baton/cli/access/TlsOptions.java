package io.baton.cli.access;

import io.baton.net.Tls;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The options of TLS, named as valkey-cli names them. */
public final class TlsOptions {
  private static final String KEY_PASSWORD_VARIABLE = "BATON_KEY_PASSWORD";

  @Option(names = "--tls", scope = ScopeType.INHERIT, description = "Connect with TLS.")
  boolean dials;

  @Option(
      names = "--cacert",
      paramLabel = "FILE",
      scope = ScopeType.INHERIT,
      description = "The authorities to trust, in PEM form.")
  @Nullable Path authorities;

  @Option(
      names = "--cert",
      paramLabel = "FILE",
      scope = ScopeType.INHERIT,
      description = "The certificate to show.")
  @Nullable Path certificate;

  @Option(
      names = "--key",
      paramLabel = "FILE",
      scope = ScopeType.INHERIT,
      description = "Its key. A password for it goes in " + KEY_PASSWORD_VARIABLE + ".")
  @Nullable Path key;

  private boolean listens;

  /** Null without {@code --tls}. */
  public @Nullable Tls forDialling() throws IOException {
    if (!dials && !listens && (authorities != null || certificate != null)) {
      throw new IOException("--cacert and --cert are only for TLS, so --tls is missing");
    }
    return dials ? load() : null;
  }

  Tls forListening() throws IOException {
    if (certificate == null) {
      throw new IOException("--listen-tls needs --cert and --key");
    }
    listens = true;
    return load();
  }

  /**
   * --cacert is required. Falling back on the system's authorities would admit any client with a
   * public certificate, since a client's name is not checked.
   */
  private Tls load() throws IOException {
    if (authorities == null) {
      throw new IOException("TLS needs --cacert, to name whom it trusts");
    }
    if (certificate == null && key == null) {
      return Tls.renewing(null, List.of(authorities), TlsOptions::warn);
    }
    if (certificate == null || key == null) {
      throw new IOException("--cert and --key go together");
    }
    String password = System.getenv().getOrDefault(KEY_PASSWORD_VARIABLE, "");
    return Tls.renewing(
        new Tls.Identity(certificate, key, password), List.of(authorities), TlsOptions::warn);
  }

  private static void warn(String cause) {
    LoggerFactory.getLogger("tls").warn("Keeping the certificates that were in use: {}", cause);
  }
}
