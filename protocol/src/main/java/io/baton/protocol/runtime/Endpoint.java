package io.baton.protocol.runtime;

/** A host, by name or address, and a TCP port. */
public record Endpoint(String host, int port) {
  /** The form used in redirects, which leaves an IPv6 address without brackets. */
  @Override
  public String toString() {
    return host + ":" + port;
  }
}
