package io.baton.node.diagnostics;

import io.baton.runtime.Endpoint;

/** Clients' addresses as operators see them. */
public final class Addresses {
  private Addresses() {}

  public static String shown(Endpoint endpoint) {
    return endpoint.host().contains(":")
        ? "[" + endpoint.host() + "]:" + endpoint.port()
        : endpoint.toString();
  }
}
