package io.baton.store.rdb;

import io.baton.store.bytes.ByteSink;
import io.baton.store.bytes.Slice;
import org.jspecify.annotations.Nullable;

/** Reads RDB strings whole, one after another, from input that may be cut anywhere. */
final class StringReader {
  private final StringDecoder decoder = new StringDecoder();
  private final ByteSink decoded = new ByteSink();
  private final Slice whole = new Slice();

  /**
   * Like {@link StringDecoder#advance}.
   *
   * @return null until a string is complete, and then that string, valid until the next call
   */
  @Nullable Slice advance(RdbInput in) throws RdbException {
    if (!decoder.advanceOnHeap(in, decoded)) {
      return null;
    }
    whole.set(decoded.array(), 0, decoded.size());
    decoded.clear();
    return whole;
  }

  /** Whether it has read a part of a string. */
  boolean hasBegun() {
    return decoder.bytesLeft() > 0;
  }
}
