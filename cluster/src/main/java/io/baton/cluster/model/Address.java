package io.baton.cluster.model;

import io.baton.runtime.Endpoint;

/** Where a node listens. The IP is empty while it is unknown. */
public record Address(String ip, int port, int busPort) {
  /** The width of the IP field in a packet, with its closing zero. */
  public static final int IP_BYTES = 46;

  public static final Address UNKNOWN = new Address("", 0, 0);

  public Address {
    if (!fits(ip)) {
      throw new IllegalArgumentException("not an IP address");
    }
    if (port < 0 || port > 0xffff || busPort < 0 || busPort > 0xffff) {
      throw new IllegalArgumentException("a port is out of range");
    }
  }

  /** Leaves out whatever could break a line of the cluster file, a reply or a log. */
  public static boolean fits(String ip) {
    boolean fits = ip.length() < IP_BYTES;
    for (int i = 0; fits && i < ip.length(); i++) {
      char c = ip.charAt(i);
      fits = (c < 128 && Character.isLetterOrDigit(c)) || "._:%-".indexOf(c) >= 0;
    }
    return fits;
  }

  public boolean isKnown() {
    return !ip.isEmpty();
  }

  public Address withIp(String newIp) {
    return new Address(newIp, port, busPort);
  }

  public Endpoint bus() {
    return new Endpoint(ip, busPort);
  }

  @Override
  public String toString() {
    return ip + ":" + port + "@" + busPort;
  }
}
