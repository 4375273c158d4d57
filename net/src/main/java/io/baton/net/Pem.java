package io.baton.net;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.FileReader;
import java.io.IOException;
import java.nio.file.Path;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.PEMEncryptedKeyPair;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.bc.BcPEMDecryptorProvider;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.bouncycastle.openssl.jcajce.JceOpenSSLPKCS8DecryptorProviderBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.pkcs.PKCS8EncryptedPrivateKeyInfo;
import org.bouncycastle.pkcs.PKCSException;
import org.jspecify.annotations.Nullable;

/** Reads certificates and keys from PEM files. Every failure names its file. */
final class Pem {
  private Pem() {}

  /** There is at least one. */
  static List<X509Certificate> certificates(Path file) throws IOException {
    List<X509Certificate> found = new ArrayList<>();
    for (Object item : items(file)) {
      if (item instanceof X509CertificateHolder certificate) {
        try {
          found.add(new JcaX509CertificateConverter().getCertificate(certificate));
        } catch (CertificateException e) {
          throw new IOException(file + " has a damaged certificate: " + e.getMessage(), e);
        }
      }
    }
    if (found.isEmpty()) {
      throw new IOException(file + " has no certificate in PEM form");
    }
    return found;
  }

  /** In PKCS #8, PKCS #1 or SEC 1 form, encrypted or not. */
  static PrivateKey key(Path file, String password) throws IOException {
    for (Object item : items(file)) {
      try {
        PrivateKeyInfo key = keyIn(item, password.toCharArray());
        if (key != null) {
          return new JcaPEMKeyConverter()
              .setAlgorithmMapping(X9ObjectIdentifiers.id_ecPublicKey, "EC")
              .getPrivateKey(key);
        }
      } catch (IOException | PKCSException | OperatorCreationException e) {
        throw new IOException("the key in " + file + " is damaged, or its password is wrong", e);
      }
    }
    throw new IOException(file + " has no private key in PEM form");
  }

  private static @Nullable PrivateKeyInfo keyIn(Object item, char[] password)
      throws IOException, PKCSException, OperatorCreationException {
    return switch (item) {
      case PrivateKeyInfo key -> key;
      case PEMKeyPair pair -> pair.getPrivateKeyInfo();
      case PEMEncryptedKeyPair pair ->
          pair.decryptKeyPair(new BcPEMDecryptorProvider(password)).getPrivateKeyInfo();
      case PKCS8EncryptedPrivateKeyInfo key ->
          key.decryptPrivateKeyInfo(
              new JceOpenSSLPKCS8DecryptorProviderBuilder()
                  .setProvider(new BouncyCastleProvider())
                  .build(password));
      default -> null;
    };
  }

  private static List<Object> items(Path file) throws IOException {
    var reader = new FileReader(file.toFile(), ISO_8859_1);
    try (var parser = new PEMParser(reader)) {
      List<Object> items = new ArrayList<>();
      for (Object item = parser.readObject(); item != null; item = parser.readObject()) {
        items.add(item);
      }
      return items;
    } catch (IOException | IllegalArgumentException | IllegalStateException e) {
      throw new IOException(file + " is not a sound PEM file: " + e.getMessage(), e);
    }
  }
}
