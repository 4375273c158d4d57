package io.baton.store;

/** A size up to which a collection stays packed. A new value applies from its next write on. */
public enum Threshold {
  HASH_ENTRIES(512),
  HASH_VALUE_BYTES(64),

  SET_INTEGERS(512),
  SET_ENTRIES(128),
  SET_VALUE_BYTES(64),

  SORTED_SET_ENTRIES(128),
  SORTED_SET_VALUE_BYTES(64),

  /** A number of elements, or from -1 to -5 a size of 4, 8, 16, 32 or 64 KB. */
  LIST_SIZE(-2),
  /** The entries after which a stream starts a new node, or 0 for no limit. */
  STREAM_NODE_ENTRIES(100),
  /** The same in bytes. */
  STREAM_NODE_BYTES(4096),
  /** The limits that a stream gets with its first idempotent ID. */
  STREAM_IDEMPOTENCE_SECONDS(100),
  STREAM_IDS_PER_PRODUCER(100);

  private final long initial;

  Threshold(long initial) {
    this.initial = initial;
  }

  /** Valkey's default, with which a store starts. */
  public long initial() {
    return initial;
  }
}
