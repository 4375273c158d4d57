package io.baton.node.data;

import io.baton.store.Key;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A key of a database, to be kept in a map. Its order keeps a map fast when hashes collide. */
public final class KeyName implements Comparable<KeyName> {
  private final int database;
  private final int slot;
  private final byte[] bytes;

  public KeyName(int database, Key key) {
    this.database = database;
    this.slot = key.slot();
    this.bytes = key.toArray();
  }

  public int database() {
    return database;
  }

  public int slot() {
    return slot;
  }

  public Key key() {
    return Key.of(bytes, slot);
  }

  @Override
  public int compareTo(KeyName other) {
    int order = Integer.compare(database, other.database);
    return order != 0 ? order : Arrays.compare(bytes, other.bytes);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof KeyName name && compareTo(name) == 0;
  }

  @Override
  public int hashCode() {
    return 31 * Arrays.hashCode(bytes) + database;
  }
}
