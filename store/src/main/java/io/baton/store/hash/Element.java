package io.baton.store.hash;

import static java.util.Objects.requireNonNull;

import io.baton.store.bytes.ArrayBytes;
import io.baton.store.bytes.Bytes;
import io.baton.store.memory.Item;
import io.baton.store.memory.NativeBytes;
import org.jspecify.annotations.Nullable;

/**
 * A reusable cursor on a field of a hash or a member of a set. It is valid until the next call on
 * the value that it came from.
 */
public final class Element {
  private final Item name = new Item();
  private final Item packedValue = new Item();
  private final NativeBytes largeValue = new NativeBytes();
  private @Nullable ElementForm form;
  private long handle;

  Element() {}

  Element moveTo(ElementForm form, long handle) {
    this.form = form;
    this.handle = handle;
    return this;
  }

  long handle() {
    return handle;
  }

  /** A copy, which outlives a change to the value but not the next call of this method. */
  public ArrayBytes name() {
    return requireNonNull(form).name(handle, name);
  }

  /** Empty for a member of a set. */
  public Bytes value() {
    return requireNonNull(form).value(handle, packedValue, largeValue);
  }

  /** The deadline, or {@code Keyspace.NO_DEADLINE}. */
  public long deadline() {
    return requireNonNull(form).deadline(handle);
  }
}
