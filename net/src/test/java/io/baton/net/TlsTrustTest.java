package io.baton.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.runtime.ClientProof;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLException;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509KeyManager;
import javax.net.ssl.X509TrustManager;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whom each side believes. Every certificate here is its own authority, and nothing is dialled. */
class TlsTrustTest {
  @TempDir Path dir;

  @Test
  void aSystemAuthorityVouchesOnlyForTheNameInTheCertificate() throws Exception {
    Tls.Identity ours = selfSigned("ours.test");
    Tls.Identity publicOne = selfSigned("public.test");
    Tls mixed = trusting(ours, publicOne);

    for (Tls client : List.of(mixed, trusting(publicOne))) {
      assertThat(shakeHands(client, "public.test", publicOne)).isEqualTo("CN=public.test");
      assertThatThrownBy(() -> shakeHands(client, "node.test", publicOne))
          .isInstanceOf(SSLException.class)
          .hasMessageContaining("node.test");
    }
    for (Tls client : List.of(mixed, trusting(ours))) {
      assertThat(shakeHands(client, "node.test", ours)).isEqualTo("CN=ours.test");
    }
    assertThatThrownBy(() -> shakeHands(mixed, "other.test", selfSigned("other.test")))
        .isInstanceOf(SSLException.class);
  }

  @Test
  void theJdksAuthoritiesAreTheSystemsAndAMadeUpOneIsNot() throws Exception {
    var jdk = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    jdk.init((KeyStore) null);

    assertThat(((X509TrustManager) jdk.getTrustManagers()[0]).getAcceptedIssuers())
        .isNotEmpty()
        .allMatch(SystemAuthorities::include);
    assertThat(Pem.certificates(selfSigned("ours.test").certificate()))
        .noneMatch(SystemAuthorities::include);
  }

  @Test
  void aProofIsGoodOnlyForItsTokenScopeAndKey() throws Exception {
    var member = new TokenTls("token", "group", null);
    X509Certificate[] peer = chainOf(new TokenTls("token", "group", null));
    X509Certificate[] stranger = chainOf(new TokenTls("guess", "group", null));

    assertThat(admits(member, peer)).isTrue();
    assertThat(admits(member, stranger)).isFalse();
    assertThat(admits(member, chainOf(new TokenTls("token", "other", null)))).isFalse();
    assertThat(admits(member, stranger[0], peer[0])).as("a copied proof").isFalse();
  }

  @Test
  void withCertificatesBothTheAuthorityAndTheTokenAreNeeded() throws Exception {
    Tls.Identity ours = selfSigned("ours.test");
    Tls certified = Tls.load(ours, List.of(ours.certificate()));
    var member = new TokenTls("token", "group", certified);

    assertThat(admits(member, chainOf(member))).isTrue();
    assertThat(admits(member, certified.chain().getFirst())).isFalse();
    assertThat(admits(member, chainOf(new TokenTls("token", "group", null)))).isFalse();
  }

  @Test
  void aRenewedCertificateIsShownAndProvedButAnUnsoundOneIsNot() throws Exception {
    Tls.Identity files = selfSigned("ours.test");
    List<String> warnings = new ArrayList<>();
    Tls tls = Tls.renewing(files, List.of(files.certificate()), warnings::add);
    var member = new TokenTls("token", "group", tls);
    X509Certificate[] old = chainOf(member);
    Tls.Identity next = selfSigned("next.test");

    Files.move(next.key(), files.key(), StandardCopyOption.REPLACE_EXISTING);
    assertThat(chainOf(member)).isEqualTo(old);
    assertThat(warnings).singleElement().asString().contains("is not the key of");

    Files.move(next.certificate(), files.certificate(), StandardCopyOption.REPLACE_EXISTING);
    assertThat(chainOf(member)[0].getSubjectX500Principal().getName()).isEqualTo("CN=next.test");
    assertThat(admits(member, chainOf(member))).isTrue();
    assertThat(admits(member, old)).isFalse();
    assertThat(shakeHands(tls, "any.test", files)).isEqualTo("CN=next.test");
  }

  private static X509Certificate[] chainOf(TokenTls side) {
    var keys = (X509KeyManager) side.keyManager();
    return keys.getCertificateChain(keys.chooseClientAlias(new String[] {"EC"}, null, null));
  }

  private static boolean admits(TokenTls side, X509Certificate... chain) {
    try {
      ((X509TrustManager) side.trustManager()).checkClientTrusted(chain, "EC");
      return true;
    } catch (CertificateException e) {
      return false;
    }
  }

  private static Tls trusting(Tls.Identity... authorities) throws IOException {
    return Tls.load(
        null,
        Stream.of(authorities).map(Tls.Identity::certificate).toList(),
        authority -> authority.getSubjectX500Principal().getName().contains("public"));
  }

  /** Gives the name of the server that the client accepted. */
  private static String shakeHands(Tls dialling, String host, Tls.Identity shown)
      throws IOException {
    SSLEngine client = dialling.clientEngine(new Endpoint(host, 6379));
    SSLEngine server =
        Tls.load(shown, List.of(shown.certificate())).asking(ClientProof.NO).serverEngine();
    ByteBuffer toServer = ByteBuffer.allocate(1 << 16);
    ByteBuffer toClient = ByteBuffer.allocate(1 << 16);
    client.beginHandshake();
    while (client.getHandshakeStatus() != HandshakeStatus.NOT_HANDSHAKING) {
      step(client, toClient, toServer);
      step(server, toServer, toClient);
    }
    return client.getSession().getPeerPrincipal().getName();
  }

  private static void step(SSLEngine engine, ByteBuffer in, ByteBuffer out) throws SSLException {
    engine.wrap(ByteBuffer.allocate(0), out);
    engine.unwrap(in.flip(), ByteBuffer.allocate(1 << 16));
    in.compact();
    for (Runnable task = engine.getDelegatedTask();
        task != null;
        task = engine.getDelegatedTask()) {
      task.run();
    }
  }

  private Tls.Identity selfSigned(String host) throws Exception {
    KeyPair keys = KeyPairGenerator.getInstance("EC").generateKeyPair();
    var name = new X500Name("CN=" + host);
    var identity = new Tls.Identity(dir.resolve(host + ".crt"), dir.resolve(host + ".key"), "");
    write(
        identity.certificate(),
        new JcaX509v3CertificateBuilder(
                name,
                BigInteger.ONE,
                Date.from(Instant.EPOCH),
                Date.from(Instant.now().plusSeconds(3600)),
                name,
                keys.getPublic())
            .addExtension(
                Extension.subjectAlternativeName,
                false,
                new GeneralNames(new GeneralName(GeneralName.dNSName, host)))
            .build(new JcaContentSignerBuilder("SHA256withECDSA").build(keys.getPrivate())));
    write(identity.key(), new JcaPKCS8Generator(keys.getPrivate(), null));
    return identity;
  }

  private static void write(Path file, Object item) throws IOException {
    try (var out = new JcaPEMWriter(Files.newBufferedWriter(file))) {
      out.writeObject(item);
    }
  }
}
