package io.baton.node;

import java.util.Arrays;

/** The node's running totals. */
public final class Stats {
  /** Each is named as INFO names it. */
  public enum Counter {
    TOTAL_CONNECTIONS_RECEIVED,
    TOTAL_COMMANDS_PROCESSED,
    TOTAL_NET_INPUT_BYTES,
    TOTAL_NET_OUTPUT_BYTES,
    REJECTED_CONNECTIONS,
    SYNC_FULL,
    SYNC_PARTIAL_OK,
    SYNC_PARTIAL_ERR,
    EXPIRED_KEYS,
    EXPIRED_FIELDS,
    EVICTED_KEYS,
    EVICTED_SCRIPTS,
    KEYSPACE_HITS,
    KEYSPACE_MISSES,
    TOTAL_ERROR_REPLIES,
    CLIENT_QUERY_BUFFER_LIMIT_DISCONNECTIONS,
    CLIENT_OUTPUT_BUFFER_LIMIT_DISCONNECTIONS
  }

  private final long[] totals = new long[Counter.values().length];

  public void count(Counter counter) {
    add(counter, 1);
  }

  @SuppressWarnings("EnumOrdinal") // An EnumMap would box on every command.
  public void add(Counter counter, long amount) {
    totals[counter.ordinal()] += amount;
  }

  @SuppressWarnings("EnumOrdinal")
  public long get(Counter counter) {
    return totals[counter.ordinal()];
  }

  public void reset() {
    Arrays.fill(totals, 0);
  }
}
