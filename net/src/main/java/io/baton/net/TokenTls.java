package io.baton.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.math.BigInteger;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.MessageDigest;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.HexFormat;
import java.util.List;
import javax.crypto.Mac;
import javax.crypto.SecretKey;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509ExtendedKeyManager;
import javax.net.ssl.X509ExtendedTrustManager;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.jspecify.annotations.Nullable;

/**
 * Mutual TLS between processes that share a token, which never crosses the wire.
 *
 * <p>Each side ends its certificate chain with a <i>proof</i>: a certificate whose name is the
 * HMAC, under the token, of the public key with which that side shakes hands. The handshake shows
 * that the side holds the private key, so a copied proof is of no use. With certificates of the
 * operator's, the rest of the chain must pass as usual. Without them the proof is the whole chain,
 * for a key that is made up at each start.
 */
public final class TokenTls {
  private static final String HMAC = "HmacSHA256";

  /** Anyone who connects sees a proof, so guessing a weak token from it is made slow. */
  private static final int STRETCH_ROUNDS = 100_000;

  private final SecretKey secret;
  private final KeyPair fresh;
  private final @Nullable Tls certificates;
  private final @Nullable X509ExtendedTrustManager authorities;
  private Proved proved;

  /** The operator's chain, and the keys that show it with its proof. */
  private record Proved(List<X509Certificate> chain, X509ExtendedKeyManager keys) {}

  /**
   * Makes this side's proof.
   *
   * @param scope what the sides have in common; a proof is good for no other
   * @param certificates the operator's, with an identity, if there are any
   */
  public TokenTls(String token, String scope, @Nullable Tls certificates) throws IOException {
    try {
      var stretching =
          new PBEKeySpec(token.toCharArray(), scope.getBytes(UTF_8), STRETCH_ROUNDS, 256);
      secret =
          new SecretKeySpec(
              SecretKeyFactory.getInstance("PBKDF2With" + HMAC)
                  .generateSecret(stretching)
                  .getEncoded(),
              HMAC);
      KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
      generator.initialize(256);
      fresh = generator.generateKeyPair();
      this.certificates = certificates;
      proved = prove();

      authorities =
          certificates == null ? null : (X509ExtendedTrustManager) certificates.trustManager();
    } catch (GeneralSecurityException | OperatorCreationException e) {
      throw new IOException("cannot set up TLS: " + e.getMessage(), e);
    }
  }

  public KeyManager keyManager() {
    return new CurrentKeys(this::currentKeys);
  }

  /** A renewed certificate has another key, and so needs another proof. */
  private synchronized X509ExtendedKeyManager currentKeys() {
    if (certificates != null && !certificates.chain().equals(proved.chain)) {
      try {
        proved = prove();
      } catch (IOException | GeneralSecurityException | OperatorCreationException e) {
        throw new IllegalStateException("cannot prove the token for a renewed certificate", e);
      }
    }
    return proved.keys;
  }

  private Proved prove() throws IOException, GeneralSecurityException, OperatorCreationException {
    List<X509Certificate> given = certificates == null ? List.of() : certificates.chain();
    List<X509Certificate> chain = new ArrayList<>(given);
    chain.add(
        proofFor(given.isEmpty() ? fresh.getPublic() : given.getFirst().getPublicKey(), fresh));
    PrivateKey key = certificates == null ? fresh.getPrivate() : certificates.privateKey();
    return new Proved(given, Tls.keysOf(key, chain));
  }

  public TrustManager trustManager() {
    return new Trust();
  }

  @SuppressWarnings("JavaUtilDate") // The builder takes nothing else.
  private X509Certificate proofFor(PublicKey key, KeyPair signer)
      throws GeneralSecurityException, OperatorCreationException {
    X500Principal name = nameFor(key);
    Date never = Date.from(Instant.parse("9999-12-31T23:59:59Z"));
    return new JcaX509CertificateConverter()
        .getCertificate(
            new JcaX509v3CertificateBuilder(
                    name, BigInteger.ONE, Date.from(Instant.EPOCH), never, name, signer.getPublic())
                .build(new JcaContentSignerBuilder("SHA256withECDSA").build(signer.getPrivate())));
  }

  private X500Principal nameFor(PublicKey key) throws GeneralSecurityException {
    Mac mac = Mac.getInstance(HMAC);
    mac.init(secret);
    String digest = HexFormat.of().formatHex(mac.doFinal(key.getEncoded()));
    return new X500Principal("CN=" + digest + ",OU=baton-proof-1");
  }

  /** What the operator's authorities must say of the chain before the proof. */
  private interface Check {
    void run(X509ExtendedTrustManager authorities, X509Certificate[] chain)
        throws CertificateException;
  }

  private void verify(X509Certificate[] chain, Check check) throws CertificateException {
    X500Principal expected;
    try {
      expected = nameFor(chain[0].getPublicKey());
    } catch (GeneralSecurityException e) {
      throw new CertificateException(e);
    }
    X500Principal shown = chain[chain.length - 1].getSubjectX500Principal();
    if (!MessageDigest.isEqual(shown.getEncoded(), expected.getEncoded())) {
      throw new CertificateException("the other side does not have the same token");
    }
    if (authorities != null) {
      check.run(authorities, Arrays.copyOf(chain, Math.max(1, chain.length - 1)));
    }
  }

  private final class Trust extends X509ExtendedTrustManager {
    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type)
        throws CertificateException {
      verify(chain, (usual, rest) -> usual.checkClientTrusted(rest, type));
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket)
        throws CertificateException {
      verify(chain, (usual, rest) -> usual.checkClientTrusted(rest, type, socket));
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine)
        throws CertificateException {
      verify(chain, (usual, rest) -> usual.checkClientTrusted(rest, type, engine));
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type)
        throws CertificateException {
      verify(chain, (usual, rest) -> usual.checkServerTrusted(rest, type));
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket)
        throws CertificateException {
      verify(chain, (usual, rest) -> usual.checkServerTrusted(rest, type, socket));
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine)
        throws CertificateException {
      verify(chain, (usual, rest) -> usual.checkServerTrusted(rest, type, engine));
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
      return new X509Certificate[0];
    }
  }
}
