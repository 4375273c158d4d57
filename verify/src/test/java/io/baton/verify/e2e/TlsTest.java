package io.baton.verify.e2e;

import static io.baton.server.Servers.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.baton.client.BatonClient;
import io.baton.net.Access;
import io.baton.net.Ports;
import io.baton.net.Tls;
import io.baton.protocol.peer.Credentials;
import io.baton.protocol.peer.InfoFields;
import io.baton.protocol.resp.Reply;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import io.baton.server.Servers;
import io.baton.verify.Certificates;
import io.valkey.DefaultJedisClientConfig;
import io.valkey.HostAndPort;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.Certificate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSession;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TlsTest {
  private final Path dir;
  private final Certificates ours;
  private final Access trusted;
  @AutoClose private final Servers servers;

  TlsTest(@TempDir Path dir) throws Exception {
    this.dir = dir;
    servers = new Servers(dir);
    ours = new Certificates(dir);
    trusted = new Access(Credentials.NONE, ours.client());
  }

  private record Node(Endpoint plain, Endpoint tls) {}

  @Test
  void aClientNeedsOurCertificateUnlessThatIsWaived() throws Exception {
    Node node = start("baton");
    var anonymous = new Access(Credentials.NONE, Tls.load(null, List.of(ours.authority())));
    Tls.Identity foreign = new Certificates(dir).issue("foreign", "EC");
    for (Access refused :
        List.of(
            Access.OPEN,
            anonymous,
            new Access(Credentials.NONE, Tls.load(foreign, List.of(ours.authority()))))) {
      assertThatThrownBy(() -> servers.connect(node.tls, refused).call("PING"))
          .isInstanceOf(IOException.class);
    }

    servers.connect(node.tls, trusted).require("CONFIG", "SET", "tls-auth-clients", "optional");
    assertThat(servers.connect(node.tls, anonymous).require("PING").asText()).isEqualTo("PONG");
  }

  @Test
  void infoSaysWhenTheCertificatesExpireAsValkeyDoes() throws Exception {
    Map<String, String> own = tlsInfo("baton");
    Map<String, String> valkeys = tlsInfo("valkey-server");

    assertThat(own.get("tls_ca_cert_serial")).isEqualTo(valkeys.get("tls_ca_cert_serial"));
    assertThat(own.get("tls_server_cert_serial")).matches("[0-9A-F]+");
    for (String field :
        List.of("tls_server_cert_expires_in_seconds", "tls_ca_cert_expires_in_seconds")) {
      assertThat(Long.parseLong(own.get(field)))
          .isPositive()
          .isCloseTo(Long.parseLong(valkeys.get(field)), within(60L));
    }
  }

  private Map<String, String> tlsInfo(String program) throws Exception {
    return InfoFields.parse(servers.connect(start(program).plain).require("INFO", "tls").asText())
        .fields();
  }

  @Test
  void theClientLibraryChecksTheNameWhenItUsesTheJvmsTrustStore() throws Exception {
    int port = start("baton", "--tls-auth-clients", "no").tls.port();
    var config = DefaultJedisClientConfig.builder().ssl(true).database(1).build();
    SSLContext before = SSLContext.getDefault();
    SSLContext.setDefault(trusted.tls().context());
    try (var named =
        BatonClient.builder(new HostAndPort(Ports.HOST, port)).config(config).build()) {
      assertThat(named.set("key", "value")).isEqualTo("OK");
      var misnamed = BatonClient.builder(new HostAndPort("localhost", port)).config(config);
      assertThatThrownBy(() -> misnamed.patience(Duration.ofMillis(200)).build().close())
          .hasStackTraceContaining("localhost")
          .hasStackTraceContaining("SSLHandshakeException");
    } finally {
      SSLContext.setDefault(before);
    }
  }

  @Test
  void largeValuesAndLongPipelinesPassWhole() throws Exception {
    Node node = start("baton");
    RespClient client = servers.connect(node.tls, trusted);
    RespClient other = servers.connect(node.tls, trusted);
    String value = "0123456789".repeat(300_000);
    client.require("SET", "key", value);
    for (int i = 0; i < 10; i++) {
      client.send("GET", "key");
    }
    client.flush();
    other.require("SET", "other", value);
    for (int i = 0; i < 10; i++) {
      assertThat(client.receive().asText().equals(value)).isTrue();
    }
  }

  @Test
  void certificatesAreReplacedWhileItServesAndABadOneChangesNothing() throws Exception {
    Node node = start("baton");
    RespClient admin = servers.connect(node.tls, trusted);
    Tls.Identity next = ours.issue("next", "RSA");
    String certificate = next.certificate().toString();

    assertThat(admin.call("CONFIG", "SET", "tls-cert-file", certificate).toString())
        .contains("is not the key of");
    assertThat(admin.call("CONFIG", "SET", "tls-key-file", certificate).toString())
        .contains("has no private key");
    assertThat(admin.call("CONFIG", "SET", "tls-protocols", "TLSv1").toString())
        .contains("'TLSv1' is not among");
    assertThat(sessionWith(node).getPeerPrincipal().getName()).isEqualTo("CN=node");

    admin.require(
        "CONFIG",
        "SET",
        "tls-cert-file",
        certificate,
        "tls-key-file",
        next.key().toString(),
        "tls-protocols",
        "tlsv1.2",
        "tls-ciphers",
        "ECDHE-RSA-AES128-GCM-SHA256");
    assertThat(sessionWith(node).getPeerPrincipal().getName()).isEqualTo("CN=next");
    assertThat(sessionWith(node).getCipherSuite())
        .isEqualTo("TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256");
  }

  @ParameterizedTest
  @ValueSource(strings = {"pkey", "pkey -aes256", "pkey -aes256 -traditional"})
  void keysAreReadAsOpensslWritesThem(String conversion) throws Exception {
    Tls.Identity plain = ours.issue("converted", "RSA");
    Path key = dir.resolve("converted.pem");
    Programs.tool(
        "openssl", conversion + " -passout pass:open -in " + plain.key() + " -out " + key);
    Files.writeString(key, Files.readString(key).replace("\n", "\r\n"));

    assertThat(
            Tls.load(new Tls.Identity(plain.certificate(), key, "open"), List.of()).hasIdentity())
        .isTrue();
    if (conversion.contains("aes")) {
      assertThatThrownBy(
              () -> Tls.load(new Tls.Identity(plain.certificate(), key, "shut"), List.of()))
          .hasMessageContainingAll("converted.pem", "password");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "baton, valkey-server, yes, yes",
    "valkey-server, baton, yes, yes",
    "baton, valkey-server, yes, no",
    "valkey-server, baton, yes, no",
    "valkey-server, baton, no, yes"
  })
  void aMixedClusterReplicatesAndTellsEachClientItsKindOfPort(
      String first, String second, String bus, String replication) throws Exception {
    String[] encrypted = {
      "--cluster-enabled", "yes", "--tls-cluster", bus, "--tls-replication", replication
    };
    Node primary = start(first, encrypted);
    Node replica = start(second, encrypted);
    RespClient owner = servers.connect(primary.plain);
    RespClient plain = servers.connect(replica.plain);
    owner.require("CLUSTER", "ADDSLOTSRANGE", "0", "16383");
    plain.require(
        "CLUSTER",
        "MEET",
        Ports.HOST,
        "" + (bus.equals("yes") ? primary.tls : primary.plain).port());
    eventually(
        () -> plain.require("CLUSTER", "REPLICATE", owner.require("CLUSTER", "MYID").asText()));
    eventually(() -> owner.require("SET", "key", "value"));

    eventually(() -> assertThat(plain.call("DBSIZE")).isEqualTo(new Reply.Int(1)));
    assertThat(Servers.info(plain))
        .containsEntry(
            "master_port", "" + (replication.equals("yes") ? primary.tls : primary.plain).port());
    eventually(
        () ->
            assertThat(plain.call("GET", "key").toString())
                .contains("MOVED 12539 " + primary.plain));
    assertThat(servers.connect(replica.tls, trusted).call("GET", "key").toString())
        .contains("MOVED 12539 " + primary.tls);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void aStandalonePrimaryHandsOverWithTlsAndPasswords(int ioThreads) throws Exception {
    String[] secured =
        ("--tls-replication yes --requirepass pw --primaryuser node --primaryauth other --user node"
                + " on >other +psync +replconf +ping +group --io-threads "
                + ioThreads)
            .split(" ", -1);
    var admin = new Access(new Credentials("", "pw"), trusted.tls());
    Node first = start("baton", secured);
    Node second = start("baton", secured);
    RespClient primary = servers.connect(first.tls, admin);
    RespClient replica = servers.connect(second.tls, admin);
    replica.require("REPLICAOF", Ports.HOST, "" + first.tls.port());
    primary.require("SET", "key", "value");
    Servers.awaitCaughtUp(replica, primary);

    primary.require("CLIENT", "CAPA", "redirect");
    eventually(() -> primary.require("FAILOVER"));
    eventually(
        () -> assertThat(primary.call("GET", "key").toString()).contains("REDIRECT " + second.tls));
    replica.require("SET", "key", "other");
    Servers.awaitCaughtUp(primary, replica);
  }

  @Test
  void slotsMoveWithoutTlsBesideABusWithIt() throws Exception {
    String[] directives = {"--cluster-enabled", "yes", "--tls-cluster", "yes"};
    Node first = start("baton", directives);
    RespClient source = servers.connect(first.plain);
    RespClient target = servers.connect(start("baton", directives).plain);
    source.require("CLUSTER", "ADDSLOTSRANGE", "0", "16383");
    target.require("CLUSTER", "MEET", Ports.HOST, "" + first.tls.port());
    eventually(() -> source.require("SET", "b", "value"));
    eventually(() -> assertThat(target.call("GET", "b").toString()).contains("MOVED"));
    String id = target.require("CLUSTER", "MYID").asText();
    eventually(
        () -> source.require("CLUSTER", "MIGRATESLOTS", "SLOTSRANGE", "3300", "3300", "NODE", id));

    eventually(() -> assertThat(target.require("GET", "b").asText()).isEqualTo("value"));
  }

  @Test
  void tlsIsSwitchedOnWhileItServes() throws Exception {
    Endpoint tls = Servers.freeEndpoint();
    RespClient primary =
        servers.connect(servers.baton(ours.directives("primary").toArray(String[]::new)));
    RespClient replica =
        servers.connect(servers.baton(ours.directives("replica").toArray(String[]::new)));
    primary.require("CONFIG", "SET", "tls-port", "" + tls.port());
    replica.require("CONFIG", "SET", "tls-replication", "yes");
    replica.require("REPLICAOF", Ports.HOST, "" + tls.port());

    Servers.awaitCaughtUp(replica, primary);
  }

  @ParameterizedTest
  @ValueSource(strings = {"1", "3"})
  void aCertificateLogsItsUserInWhileThatIsOn(String ioThreads) throws Exception {
    Node node =
        start(
            "baton",
            "--tls-auth-clients-user CN",
            "--user client on +acl",
            "--io-threads",
            ioThreads);
    assertThat(servers.connect(node.tls, trusted).require("ACL", "WHOAMI").asText())
        .isEqualTo("client");

    servers.connect(node.plain).require("ACL", "SETUSER", "client", "off");
    assertThat(servers.connect(node.tls, trusted).require("ACL", "WHOAMI").asText())
        .isEqualTo("default");
  }

  @Test
  void renewedFilesAreUsedUnasked() throws Exception {
    Node node = start("baton", "--tls-auto-reload-interval 1", "--tls-session-caching no");
    Certificate before = sessionWith(node).getPeerCertificates()[0];
    ours.issue("node", "EC");

    eventually(() -> assertThat(sessionWith(node).getPeerCertificates()[0]).isNotEqualTo(before));
  }

  @Test
  void theServerMayChooseTheCipher() throws Exception {
    Node node =
        start("baton", "--tls-ciphersuites TLS_CHACHA20_POLY1305_SHA256:TLS_AES_256_GCM_SHA384");
    assertThat(sessionWith(node).getCipherSuite()).contains("AES");

    servers.connect(node.plain).require("CONFIG", "SET", "tls-prefer-server-ciphers", "yes");
    assertThat(sessionWith(node).getCipherSuite()).contains("CHACHA20");
  }

  @ParameterizedTest
  @CsvSource({"yes, true", "no, false"})
  void sessionsAreResumedOnlyIfTheyAreCached(String caching, boolean resumed) throws Exception {
    Node node = start("baton", "--tls-protocols TLSv1.2", "--tls-session-caching", caching);

    assertThat(Arrays.equals(sessionWith(node).getId(), sessionWith(node).getId()))
        .isEqualTo(resumed);
  }

  private SSLSession sessionWith(Node node) throws IOException {
    try (var socket = (SSLSocket) trusted.open(node.tls, Duration.ofSeconds(30))) {
      return socket.getSession();
    }
  }

  private Node start(String program, String... directives) throws Exception {
    Endpoint tls = Servers.freeEndpoint();
    List<String> all = new ArrayList<>(ours.directives("node"));
    Collections.addAll(all, "--tls-port", "" + tls.port());
    Collections.addAll(all, directives);
    return new Node(servers.any(program, all.toArray(String[]::new)), tls);
  }
}
