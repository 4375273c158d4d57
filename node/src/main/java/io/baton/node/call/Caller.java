package io.baton.node.call;

import io.baton.runtime.Endpoint;

/** The client that sent a command, as the layers beneath the clients see it. */
public interface Caller {
  Endpoint remote();

  /** What CLIENT SETNAME gave it, or empty. */
  String name();

  Session session();

  /** Whether it replays another server's stream. */
  boolean isImporting();

  /** Whether its user may have a call read keys that it does not name. */
  boolean mayReadEveryKeyWith(Call call);

  /** Makes the running command wait for a key, and then run this request. */
  void block(Call call, Wait wait, byte[] request);
}
