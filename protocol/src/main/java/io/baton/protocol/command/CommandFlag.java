package io.baton.protocol.command;

/** What a command does and when it may run. COMMAND lists these in lower case, in this order. */
public enum CommandFlag {
  /** May change data, so it runs only on a primary and waits while its slot is held. */
  WRITE,
  /** Reads data and changes none. */
  READONLY,
  /** May need more memory. */
  DENYOOM,
  ADMIN,
  PUBSUB,
  NOSCRIPT,
  BLOCKING,
  /** May run while the data is being loaded. */
  LOADING,
  /** May run on a replica that has lost its primary. */
  STALE,
  SKIP_MONITOR,
  SKIP_COMMANDLOG,
  /** Runs in an importing slot as if ASKING had come before it. */
  ASKING,
  /** Takes constant or logarithmic time. */
  FAST,
  NO_AUTH,
  /** Has key specifications, but may be given no key. */
  NO_MANDATORY_KEYS,
  NO_ASYNC_LOADING,
  NO_MULTI,
  ALLOW_BUSY,
  /** Is not a write, but may add to the replication stream, so CLIENT PAUSE WRITE stops it. */
  MAY_REPLICATE,
  /** Runs at once even after MULTI. */
  NO_QUEUE,
  /** Is not a write itself, but may run some, and so waits as a write does. */
  MAY_WRITE,
  /** Is answered during a script, since a group's members and controller take silence for death. */
  HEARTBEAT,
  /** May be sent by a RESP2 client that has subscriptions. */
  ALLOW_SUBSCRIBED;

  /** Whether COMMAND lists it. The last few are not among the flags that clients know. */
  public boolean isListed() {
    return compareTo(MAY_REPLICATE) < 0;
  }
}
