package io.baton.protocol.peer;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.protocol.KeySlot;

/**
 * Where a cluster keeps each database. The first few are sharded: a key's name gives its slot. Each
 * further one is <i>whole</i>: all its keys are in the slot that its number would have as a key.
 */
public record DatabaseLayout(int sharded) {
  /** Of a standalone server, or of a cluster that is not Baton's. */
  public static final DatabaseLayout NONE_WHOLE = new DatabaseLayout(Integer.MAX_VALUE);

  /** The field in INFO's section on the cluster that gives {@link #sharded}. */
  public static final String INFO_FIELD = "cluster_sharded_databases";

  public static DatabaseLayout of(InfoFields info) {
    long sharded = info.number(INFO_FIELD);
    return sharded == 0
        ? NONE_WHOLE
        : new DatabaseLayout(Math.clamp(sharded, 1, Integer.MAX_VALUE));
  }

  public static int slotOfWhole(long database) {
    return KeySlot.of(Long.toString(database).getBytes(US_ASCII));
  }

  public boolean hasWhole() {
    return sharded < Integer.MAX_VALUE;
  }

  public boolean isWhole(long database) {
    return database >= sharded && hasWhole();
  }

  public int slotOf(long database, byte[] key) {
    return isWhole(database) ? slotOfWhole(database) : KeySlot.of(key);
  }
}
