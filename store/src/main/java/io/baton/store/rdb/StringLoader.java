package io.baton.store.rdb;

import io.baton.store.Key;
import io.baton.store.Keyspace;
import io.baton.store.bytes.ByteSink;
import io.baton.store.bytes.Slice;

/** Decodes string values into a keyspace, long ones in parts so that they never fill the heap. */
final class StringLoader {
  private static final int PART_BYTES = 64 << 10;

  private final StringDecoder decoder = new StringDecoder();
  private final ByteSink decoded = new ByteSink();
  private final Slice part = new Slice();
  private int stored;

  /** Like {@link StringDecoder#advance}. */
  boolean advance(RdbInput in, Keyspace keyspace, Key key, long deadline) throws RdbException {
    boolean complete = decoder.advance(in, decoded);
    int count = complete ? decoded.size() : decoded.size() - StringDecoder.WINDOW_BYTES;
    if (complete || count >= PART_BYTES) {
      part.set(decoded.array(), 0, count);
      if (stored == 0) {
        keyspace.setString(key, part, deadline);
      } else {
        keyspace.writeString(key, stored, part);
      }
      decoded.discard(count);
      stored = complete ? 0 : stored + count;
    }
    return complete;
  }
}
