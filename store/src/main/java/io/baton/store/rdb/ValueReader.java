package io.baton.store.rdb;

import io.baton.store.bytes.ByteSink;
import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Slice;
import io.baton.store.shared.Shareable;
import io.baton.store.shared.SharedString;
import org.jspecify.annotations.Nullable;

/** Like a {@link StringReader}, but a long string goes to pages and is never whole on the heap. */
final class ValueReader {
  private static final int PART_BYTES = 64 << 10;

  private final StringDecoder decoder = new StringDecoder();
  private final ByteSink decoded = new ByteSink();
  private final Slice part = new Slice();
  private @Nullable SharedString pages;

  /** Like {@link StringReader#advance}. A long value is valid until the input has another. */
  @Nullable Bytes advance(RdbInput in) throws RdbException {
    boolean beginning = decoder.bytesLeft() == 0;
    boolean complete = decoder.advance(in, decoded);
    if (beginning && decoder.bytesLeft() >= Shareable.MIN_BYTES) {
      SharedString shared = decoder.shareRest(in);
      pages = shared == null ? in.newLongValue(decoder.bytesLeft()) : null;
      return shared;
    }
    int count = complete ? decoded.size() : decoded.size() - StringDecoder.WINDOW_BYTES;
    if (pages != null && (complete || count >= PART_BYTES)) {
      pages.fill(part.set(decoded.array(), 0, count), 0, count);
      decoded.discard(count);
    }
    if (!complete) {
      return null;
    }
    Bytes value = pages != null ? pages : part.set(decoded.array(), 0, count);
    pages = null;
    decoded.clear();
    return value;
  }
}
