package io.baton.verify;

import io.baton.net.Ports;
import io.baton.net.Tls;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** An authority made up for a test, and the PEM files that it signs. */
public final class Certificates {
  private final Path dir;
  private final X500Name name;
  private final KeyPair keys = newKeys("EC");

  public Certificates(Path parent) throws Exception {
    dir = Files.createTempDirectory(parent, "certificates");
    name = new X500Name("CN=" + dir.getFileName());
    write(authority(), sign(name, keys, Extension.basicConstraints, new BasicConstraints(true)));
  }

  public Path authority() {
    return dir.resolve("ca.crt");
  }

  /** A certificate for the loopback address, with a key of this kind in OpenSSL's older form. */
  public Tls.Identity issue(String subject, String algorithm) throws Exception {
    return issue(subject, algorithm, new GeneralName(GeneralName.iPAddress, Ports.HOST));
  }

  /** A certificate for these host names. */
  public Tls.Identity issueFor(String subject, List<String> hosts) throws Exception {
    return issue(
        subject,
        "EC",
        hosts.stream()
            .map(host -> new GeneralName(GeneralName.dNSName, host))
            .toArray(GeneralName[]::new));
  }

  private Tls.Identity issue(String subject, String algorithm, GeneralName... names)
      throws Exception {
    KeyPair own = newKeys(algorithm);
    var address = new GeneralNames(names);

    var identity =
        new Tls.Identity(dir.resolve(subject + ".crt"), dir.resolve(subject + ".key"), "");
    write(
        identity.certificate(),
        sign(new X500Name("CN=" + subject), own, Extension.subjectAlternativeName, address));
    write(identity.key(), own.getPrivate());
    return identity;
  }

  /** The directives with which a node shows a new certificate and trusts this authority. */
  public List<String> directives(String subject) throws Exception {
    Tls.Identity identity = issue(subject, "EC");
    return List.of(
        "--tls-cert-file", identity.certificate().toString(),
        "--tls-key-file", identity.key().toString(),
        "--tls-ca-cert-file", authority().toString());
  }

  /** The same for a tool. */
  public List<String> options(String subject) throws Exception {
    Tls.Identity identity = issue(subject, "EC");
    return List.of(
        "--cert", identity.certificate().toString(),
        "--key", identity.key().toString(),
        "--cacert", authority().toString());
  }

  public Tls client() throws Exception {
    return Tls.load(issue("client", "EC"), List.of(authority()));
  }

  private X509CertificateHolder sign(
      X500Name subject, KeyPair own, ASN1ObjectIdentifier extension, ASN1Encodable value)
      throws Exception {
    Instant now = Instant.now();
    return new JcaX509v3CertificateBuilder(
            name,
            new BigInteger(64, new SecureRandom()),
            Date.from(now.minus(Duration.ofHours(1))),
            Date.from(now.plus(Duration.ofDays(1))),
            subject,
            own.getPublic())
        .addExtension(extension, false, value)
        .build(new JcaContentSignerBuilder("SHA256withECDSA").build(keys.getPrivate()));
  }

  private static KeyPair newKeys(String algorithm) throws GeneralSecurityException {
    // Unlike the JDK's, these keys name their curve in that form.
    KeyPairGenerator generator =
        KeyPairGenerator.getInstance(algorithm, new BouncyCastleProvider());
    generator.initialize(algorithm.equals("EC") ? 256 : 2048);
    return generator.generateKeyPair();
  }

  private static void write(Path file, Object item) throws IOException {
    try (var out = new JcaPEMWriter(Files.newBufferedWriter(file))) {
      out.writeObject(item);
    }
  }
}
