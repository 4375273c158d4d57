package io.baton.remote.topology;

import io.baton.runtime.Endpoint;

/** A node: who it is, and where it was last seen. */
public record NodeRef(String id, Endpoint address, int busPort) {
  public NodeRef at(Endpoint other) {
    return new NodeRef(id, other, busPort);
  }

  @Override
  public String toString() {
    return address.host().isEmpty() ? id : address.toString();
  }
}
