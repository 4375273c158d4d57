package io.baton.server;

import static io.baton.node.config.SecurityDirectives.TLS_AUTH_CLIENTS;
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
import static io.baton.node.config.SecurityDirectives.TLS_PROTOCOLS;

import io.baton.net.Tls;
import io.baton.node.config.ConfigException;
import io.baton.node.config.Directive;
import io.baton.node.config.Directives;
import io.baton.node.config.Settings;
import io.baton.runtime.ClientProof;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A node's TLS, as its directives have it now. Links that are open keep what they began with. */
final class NodeTls {
  private @Nullable Tls forClients;
  private @Nullable Tls forBus;
  private @Nullable Tls forDialling;

  /** Reads the files now, and again whenever CONFIG SET names a directive of TLS. */
  void follow(Settings settings) throws ServerException {
    try {
      load(settings);
    } catch (IOException e) {
      throw new ServerException("cannot set up TLS: " + e.getMessage(), e);
    }
    settings.tryChangesWith(this::reload);
  }

  @Nullable Tls forClients() {
    return forClients;
  }

  @Nullable Tls forBus() {
    return forBus;
  }

  @Nullable Tls forDialling() {
    return forDialling;
  }

  private void reload(Settings changed, Set<Directive<?>> named) {
    try {
      if (named.stream().anyMatch(directive -> directive.name().startsWith("tls-"))) {
        load(changed);
      }
    } catch (IOException e) {
      throw new ConfigException(
          "CONFIG SET failed - Unable to update TLS configuration: " + e.getMessage());
    }
  }

  private void load(Settings settings) throws IOException {
    if (settings.get(TLS_PORT) == 0 && !settings.encryptsPeers()) {
      return;
    }
    List<Path> authorities = authorities(settings);
    if (authorities.isEmpty()
        && (settings.encryptsPeers() || settings.get(TLS_AUTH_CLIENTS) != ClientProof.NO)) {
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
    forClients = server.asking(settings.get(TLS_AUTH_CLIENTS));
    forBus = settings.get(TLS_CLUSTER) ? server : null;
    forDialling = settings.encryptsPeers() ? client : null;
  }

  private static Tls load(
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
    return Tls.load(identity, authorities)
        .limitedTo(
            names(settings.get(TLS_PROTOCOLS)),
            names(settings.get(TLS_CIPHERS)),
            names(settings.get(TLS_CIPHERSUITES)));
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
    return Stream.of(list.split("[ :]", -1)).filter(name -> !name.isEmpty()).toList();
  }
}
