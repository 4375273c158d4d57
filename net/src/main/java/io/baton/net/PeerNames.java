package io.baton.net;

import io.baton.runtime.CertifiedNames;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javax.naming.InvalidNameException;
import javax.naming.ldap.LdapName;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;

/** Reads the names in a peer's certificate. */
final class PeerNames {
  /** The tag of a URI among a certificate's alternative names. */
  private static final Integer URI = 6;

  private PeerNames() {}

  /** Empty if the peer has shown no certificate, or one whose names cannot be read. */
  static Optional<CertifiedNames> of(SSLSession session) {
    try {
      var certificate = (X509Certificate) session.getPeerCertificates()[0];
      List<String> commonNames =
          new LdapName(certificate.getSubjectX500Principal().getName())
              .getRdns().stream()
                  .filter(part -> part.getType().equals("CN") && part.getValue() instanceof String)
                  .map(part -> (String) part.getValue())
                  .toList();
      List<String> uris =
          Stream.ofNullable(certificate.getSubjectAlternativeNames())
              .flatMap(Collection::stream)
              .filter(name -> URI.equals(name.getFirst()))
              .map(name -> (String) name.get(1))
              .toList();
      return Optional.of(new CertifiedNames(commonNames, uris));
    } catch (SSLPeerUnverifiedException | InvalidNameException | CertificateParsingException e) {
      return Optional.empty();
    }
  }
}
