package io.baton.store;

import io.baton.store.bytes.ArrayBytes;
import org.jspecify.annotations.Nullable;

/** A reusable view of a key and its slot. It caches its hash: set it again if the bytes change. */
public final class Key extends ArrayBytes {
  private int slot;
  private long hash;
  private @Nullable SipHash hashedBy;

  public static Key of(byte[] array, int slot) {
    return new Key().set(array, 0, array.length, slot);
  }

  public Key set(byte[] array, int offset, int length, int slot) {
    moveTo(array, offset, length);
    this.slot = slot;
    hashedBy = null;
    return this;
  }

  public int slot() {
    return slot;
  }

  long hash(SipHash hasher) {
    if (hashedBy != hasher) {
      hash = hasher.hash(array(), offset(), length());
      hashedBy = hasher;
    }
    return hash;
  }
}
