package io.baton.node.config;

import static io.baton.node.config.Directive.Access.IMMUTABLE;
import static io.baton.node.config.Directive.Access.MUTABLE;
import static io.baton.node.config.Syntax.count;
import static io.baton.node.config.Syntax.integer;
import static io.baton.node.config.Syntax.oneOf;
import static io.baton.node.config.Syntax.yesOrNo;
import static io.baton.node.config.Syntaxes.MAX_PORT;

import io.baton.runtime.ClientProof;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The directives on passwords, users and TLS. {@link Directives#all} includes them. */
public final class SecurityDirectives {
  /** The channels that a new user has. */
  public enum Channels {
    ALLCHANNELS,
    RESETCHANNELS
  }

  /** Which clients may do something. */
  public enum Clients {
    NO,
    YES,
    LOCAL
  }

  /** The part of a client's certificate that names its user. */
  public enum UserField {
    CN,
    URI,
    OFF
  }

  /** Filled while this class is initialised, and never changed afterwards. */
  static final List<Directive<?>> ALL = new ArrayList<>();

  // Users

  public static final Directive<String> REQUIREPASS = text("requirepass");
  public static final Directive<String> ACLFILE =
      define("aclfile", IMMUTABLE, Syntaxes.optionalFile(), "");
  public static final Directive<Long> ACLLOG_MAX_LEN =
      define("acllog-max-len", MUTABLE, count(), 128L);
  public static final Directive<Channels> ACL_PUBSUB_DEFAULT =
      define("acl-pubsub-default", MUTABLE, oneOf(Channels.values()), Channels.RESETCHANNELS);

  /** Who may CONFIG SET the directives that name the data file. */
  public static final Directive<Clients> ENABLE_PROTECTED_CONFIGS =
      define("enable-protected-configs", IMMUTABLE, oneOf(Clients.values()), Clients.NO);

  // What this node shows to other nodes

  public static final Directive<String> PRIMARYUSER = text("primaryuser masteruser");
  public static final Directive<String> PRIMARYAUTH = text("primaryauth masterauth");
  public static final Directive<String> CLUSTER_BUS_SECRET = text("cluster-bus-secret");

  // TLS

  public static final Directive<Integer> TLS_PORT =
      define("tls-port", MUTABLE, integer(0, MAX_PORT), 0);
  public static final Directive<Boolean> TLS_CLUSTER =
      define("tls-cluster", MUTABLE, yesOrNo(), false);
  public static final Directive<Boolean> TLS_REPLICATION =
      define("tls-replication", MUTABLE, yesOrNo(), false);
  public static final Directive<ClientProof> TLS_AUTH_CLIENTS =
      define("tls-auth-clients", MUTABLE, oneOf(ClientProof.values()), ClientProof.YES);
  public static final Directive<String> TLS_CERT_FILE = file("tls-cert-file");
  public static final Directive<String> TLS_KEY_FILE = file("tls-key-file");
  public static final Directive<String> TLS_KEY_FILE_PASS = text("tls-key-file-pass");
  public static final Directive<String> TLS_CLIENT_CERT_FILE = file("tls-client-cert-file");
  public static final Directive<String> TLS_CLIENT_KEY_FILE = file("tls-client-key-file");
  public static final Directive<String> TLS_CLIENT_KEY_FILE_PASS = text("tls-client-key-file-pass");
  public static final Directive<String> TLS_CA_CERT_FILE = file("tls-ca-cert-file");
  public static final Directive<String> TLS_CA_CERT_DIR = file("tls-ca-cert-dir");
  public static final Directive<String> TLS_PROTOCOLS = text("tls-protocols");
  public static final Directive<String> TLS_CIPHERS = text("tls-ciphers");
  public static final Directive<String> TLS_CIPHERSUITES = text("tls-ciphersuites");
  public static final Directive<UserField> TLS_AUTH_CLIENTS_USER =
      define(
          "tls-auth-clients-user",
          MUTABLE,
          oneOf(
              List.of(UserField.values()), field -> field == UserField.OFF ? "off" : field.name()),
          UserField.OFF);

  /** Unless it is 0, each handshake uses the certificates as they are then. */
  public static final Directive<Integer> TLS_AUTO_RELOAD_INTERVAL =
      define("tls-auto-reload-interval", MUTABLE, integer(0, Integer.MAX_VALUE), 0);

  public static final Directive<Boolean> TLS_PREFER_SERVER_CIPHERS =
      define("tls-prefer-server-ciphers", MUTABLE, yesOrNo(), false);

  public static final Directive<Boolean> TLS_SESSION_CACHING =
      define("tls-session-caching", MUTABLE, yesOrNo(), true);

  public static final Directive<Integer> TLS_SESSION_CACHE_SIZE =
      define("tls-session-cache-size", MUTABLE, integer(0, Integer.MAX_VALUE), 20_480);

  /** In seconds. */
  public static final Directive<Integer> TLS_SESSION_CACHE_TIMEOUT =
      define("tls-session-cache-timeout", MUTABLE, integer(0, Integer.MAX_VALUE), 300);

  public static final Directive<Integer> CLUSTER_ANNOUNCE_TLS_PORT =
      define("cluster-announce-tls-port", MUTABLE, integer(0, MAX_PORT), 0);
  public static final Directive<Integer> CLUSTER_ANNOUNCE_CLIENT_TLS_PORT =
      define("cluster-announce-client-tls-port", MUTABLE, integer(0, MAX_PORT), 0);

  private static final List<Directive<String>> SECRETS =
      List.of(
          REQUIREPASS,
          PRIMARYAUTH,
          CLUSTER_BUS_SECRET,
          TLS_KEY_FILE_PASS,
          TLS_CLIENT_KEY_FILE_PASS);

  private SecurityDirectives() {}

  /** The directive with this name, in any letter case, if its value must never be shown. */
  public static Optional<Directive<String>> secretNamed(String name) {
    String lowerCase = name.toLowerCase(Locale.ROOT);
    return SECRETS.stream().filter(secret -> secret.names().contains(lowerCase)).findFirst();
  }

  private static Directive<String> text(String names) {
    return define(names, MUTABLE, Syntax.text(), "");
  }

  private static Directive<String> file(String name) {
    return define(name, MUTABLE, Syntaxes.optionalFile(), "");
  }

  private static <T> Directive<T> define(
      String names, Directive.Access access, Syntax<T> syntax, T defaultValue) {
    return Directive.addTo(ALL, names, access, syntax, defaultValue);
  }
}
