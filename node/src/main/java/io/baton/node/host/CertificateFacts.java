package io.baton.node.host;

/** A certificate that the node's TLS uses. */
public record CertificateFacts(Use use, String serial, long expiresMillis) {
  public enum Use {
    SERVER,
    CLIENT,
    CA
  }
}
