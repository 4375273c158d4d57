package io.baton.net;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PublicKey;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

/**
 * The authorities that the JDK or the operating system trusts. They sign for anyone who owns a
 * name, so their certificates prove nothing unless that name is checked.
 */
final class SystemAuthorities {
  /** Debian's and Alpine's, Red Hat's, SUSE's, and that of macOS and the BSDs. */
  private static final List<String> BUNDLES =
      List.of(
          "/etc/ssl/certs/ca-certificates.crt",
          "/etc/pki/tls/certs/ca-bundle.crt",
          "/etc/ssl/ca-bundle.pem",
          "/etc/ssl/cert.pem");

  /** Read once, since a node reloads its certificates on the thread that serves clients. */
  private static final Set<PublicKey> KEYS = read();

  private SystemAuthorities() {}

  static boolean include(X509Certificate authority) {
    return KEYS.contains(authority.getPublicKey());
  }

  private static Set<PublicKey> read() {
    Set<PublicKey> keys = new HashSet<>();
    try {
      var jdk = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      jdk.init((KeyStore) null);
      for (X509Certificate root :
          ((X509TrustManager) jdk.getTrustManagers()[0]).getAcceptedIssuers()) {
        keys.add(root.getPublicKey());
      }
    } catch (GeneralSecurityException e) {
      // A store that cannot be read trusts nobody.
    }
    for (String bundle : BUNDLES) {
      try (InputStream in = Files.newInputStream(Path.of(bundle))) {
        CertificateFactory.getInstance("X.509")
            .generateCertificates(in)
            .forEach(root -> keys.add(root.getPublicKey()));
        break;
      } catch (IOException | GeneralSecurityException e) {
        // This system keeps its bundle elsewhere.
      }
    }
    return Set.copyOf(keys);
  }
}
