package io.baton.node.stats;

import java.util.Locale;

/** Something that can keep clients waiting. Where Valkey has the like, the name is Valkey's. */
public enum LatencyEvent {
  COMMAND(
      "SLOWLOG GET names the commands. Walk big keys with HSCAN, SSCAN or ZSCAN, and keep scripts"
          + " short."),
  FAST_COMMAND(
      "Such commands are quick unless a value is long, so the process was probably stopped. Look"
          + " for collections, safepoints, swapping and a CPU quota."),
  HOLD(
      "Writes waited for a handover of slots, a failover, CLIENT PAUSE or a late fsync. The log"
          + " says which."),
  COLLECTION(
      "The JVM collected garbage. Its heap has clients' buffers, scripts and tracked keys, but no"
          + " data: see MEMORY STATS. A lack of CPU lengthens each collection."),
  SAFEPOINT(
      "The JVM stopped its threads for something else than a collection, or waited for one that had"
          + " no CPU. Give the process cores of its own."),
  EXPIRE_CYCLE(
      "Expiry works in short steps, so look for a lack of CPU, or for subscribers to many keyspace"
          + " events."),
  EVICTION_CYCLE("Writes waited for keys to be evicted. Raise maxmemory, or write smaller values."),
  ACTIVE_DEFRAG_CYCLE(
      "Defragmentation works in short steps, so look for a lack of CPU or for swapping."),
  AOF_WRITE(
      "The kernel was slow to take the append-only file's bytes. Use a faster disk, or one that"
          + " nothing else writes to."),
  AOF_FSYNC_ALWAYS(
      "Replies wait for the disk under appendfsync always. Use a faster disk, or everysec.");

  private final String advice;

  LatencyEvent(String advice) {
    this.advice = advice;
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  public String advice() {
    return advice;
  }
}
