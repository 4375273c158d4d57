package io.baton.store.shared;

import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Slice;
import org.jspecify.annotations.Nullable;

/** A value that outlives a change to its key, until this is closed. A long one is not copied. */
public record Kept(@Nullable Bytes value) implements AutoCloseable {
  private static final Kept NOTHING = new Kept(null);

  public static Kept of(@Nullable Bytes value) {
    if (value == null) {
      return NOTHING;
    }
    return new Kept(value instanceof Shareable pages ? pages.share() : Slice.of(value.toArray()));
  }

  @Override
  public void close() {
    if (value instanceof SharedString shared) {
      shared.release();
    }
  }
}
