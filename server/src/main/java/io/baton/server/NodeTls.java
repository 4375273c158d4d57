package io.baton.server;

import static io.baton.node.config.SecurityDirectives.TLS_AUTH_CLIENTS;
import static io.baton.node.config.SecurityDirectives.TLS_AUTO_RELOAD_INTERVAL;
import static io.baton.node.config.SecurityDirectives.TLS_CA_CERT_DIR;
import static io.baton.node.config.SecurityDirectives.TLS_CA_CERT_FILE;
import static io.baton.node.config.SecurityDirectives.TLS_CERT_FILE;
import static io.baton.node.config.SecurityDirectives.TLS_CIPHERS;
import static io.baton.node.config.SecurityDirectives.TLS_CIPHERSUITES;
import static io.baton.node.config.SecurityDirectives.TLS_CLIENT_CERT_FILE;
import static io.baton.node.config.SecurityDirectives.TLS_CLIENT_KEY_FILE;
import static io.baton.node.config.SecurityDirectives.TLS_CLIENT_KEY_FILE_PASS;
import static io.baton.node.config.SecurityDirectives.TLS_CLUSTER;
import static io.baton.node.config.SecurityDirectives.TLS_KEY_FILE;
import static io.baton.node.config.SecurityDirectives.TLS_KEY_FILE_PASS;
import static io.baton.node.config.SecurityDirectives.TLS_PORT;
import static io.baton.node.config.SecurityDirectives.TLS_PREFER_SERVER_CIPHERS;
import static io.baton.node.config.SecurityDirectives.TLS_PROTOCOLS;
import static io.baton.node.config.SecurityDirectives.TLS_SESSION_CACHE_SIZE;
import static io.baton.node.config.SecurityDirectives.TLS_SESSION_CACHE_TIMEOUT;
import static io.baton.node.config.SecurityDirectives.TLS_SESSION_CACHING;

import io.baton.net.Tls;
import io.baton.node.config.Directive;
import io.baton.node.config.Directives;
import io.baton.node.config.Settings;
import io.baton.node.host.CertificateFacts;
import io.baton.node.host.CertificateFacts.Use;
import io.baton.runtime.ClientProof;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/** A node's TLS, as its directives have it now. Links that are open keep what they began with. */
final class NodeTls {
  private final Logger log;
  private Contexts current = Contexts.NONE;

  /** Each is null where TLS is not used. */
  record Contexts(
      @Nullable Tls forClients,
      @Nullable Tls forBus,
      @Nullable Tls forDialling,
      @Nullable Tls forReplication) {
    static final Contexts NONE = new Contexts(null, null, null, null);
  }

  NodeTls(Logger log) {
    this.log = log;
  }

  Contexts current() {
    return current;
  }

  void use(Contexts contexts) {
    current = contexts;
  }

  /** Those in use. The client's is listed only while the node dials with it. */
  List<CertificateFacts> certificates() {
    List<CertificateFacts> all = new ArrayList<>();
    Tls server = current.forClients();
    Tls client = current.forDialling() != null ? current.forDialling() : current.forReplication();
    if (server != null) {
      all.add(describe(Use.SERVER, server.chain().getFirst()));
      server.authorities().forEach(authority -> all.add(describe(Use.CA, authority)));
    }
    if (client != null) {
      all.add(describe(Use.CLIENT, client.chain().getFirst()));
    }
    return all;
  }

  private static CertificateFacts describe(Use use, X509Certificate certificate) {
    String digits = certificate.getSerialNumber().toString(16).toUpperCase(Locale.ROOT);
    // OpenSSL shows whole bytes.
    return new CertificateFacts(
        use,
        "0".repeat(digits.length() % 2) + digits,
        certificate.getNotAfter().toInstant().toEpochMilli());
  }

  /** Reads the files that these settings name, and changes nothing yet. */
  Contexts load(Settings settings) throws IOException {
    boolean dials = settings.encryptsPeers() || settings.encryptsReplication();
    if (settings.get(TLS_PORT) == 0 && !dials) {
      return Contexts.NONE;
    }
    List<Path> authorities = authorities(settings);
    if (authorities.isEmpty() && (dials || settings.get(TLS_AUTH_CLIENTS) != ClientProof.NO)) {
      throw new IOException("tls-ca-cert-file or tls-ca-cert-dir must name an authority");
    }
    Tls server = load(settings, TLS_CERT_FILE, TLS_KEY_FILE, TLS_KEY_FILE_PASS, authorities);
    Tls client =
        settings.get(TLS_CLIENT_CERT_FILE).isEmpty()
            ? server
            : load(
                settings,
                TLS_CLIENT_CERT_FILE,
                TLS_CLIENT_KEY_FILE,
                TLS_CLIENT_KEY_FILE_PASS,
                authorities);
    return new Contexts(
        server.asking(settings.get(TLS_AUTH_CLIENTS)),
        settings.get(TLS_CLUSTER) ? server : null,
        settings.encryptsPeers() ? client : null,
        settings.encryptsReplication() ? client : null);
  }

  private Tls load(
      Settings settings,
      Directive<String> certificate,
      Directive<String> key,
      Directive<String> password,
      List<Path> authorities)
      throws IOException {
    if (settings.get(certificate).isEmpty() || settings.get(key).isEmpty()) {
      throw new IOException(certificate + " and " + key + " must both be given");
    }
    var identity =
        new Tls.Identity(path(settings, certificate), path(settings, key), settings.get(password));
    Tls tls =
        settings.get(TLS_AUTO_RELOAD_INTERVAL) == 0
            ? Tls.load(identity, authorities)
            : Tls.renewing(
                identity,
                authorities,
                cause -> log.warn("Keeping the earlier certificates: {}", cause));
    return tls.limitedTo(
            names(settings.get(TLS_PROTOCOLS)),
            names(settings.get(TLS_CIPHERS)),
            names(settings.get(TLS_CIPHERSUITES)))
        .preferringOwnCiphers(settings.get(TLS_PREFER_SERVER_CIPHERS))
        .resuming(
            settings.get(TLS_SESSION_CACHING),
            settings.get(TLS_SESSION_CACHE_SIZE),
            settings.get(TLS_SESSION_CACHE_TIMEOUT));
  }

  private static List<Path> authorities(Settings settings) throws IOException {
    List<Path> files = new ArrayList<>();
    if (!settings.get(TLS_CA_CERT_FILE).isEmpty()) {
      files.add(path(settings, TLS_CA_CERT_FILE));
    }
    if (!settings.get(TLS_CA_CERT_DIR).isEmpty()) {
      Path dir = path(settings, TLS_CA_CERT_DIR);
      try (DirectoryStream<Path> listed = Files.newDirectoryStream(dir, "*.{pem,crt,[0-9]}")) {
        listed.forEach(files::add);
      } catch (IOException e) {
        throw new IOException("cannot list the directory " + dir, e);
      }
    }
    return files;
  }

  private static Path path(Settings settings, Directive<String> directive) {
    return settings.get(Directives.DIR).resolve(settings.get(directive));
  }

  private static List<String> names(String list) {
    return Stream.of(list.split("[ :,]", -1)).filter(name -> !name.isEmpty()).toList();
  }
}
