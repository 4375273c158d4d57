package io.baton.node.call;

import io.baton.protocol.resp.ErrorCode;
import io.baton.protocol.resp.RespWriter;
import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.StoredBytes;
import io.baton.store.memory.StoreFullException;
import io.baton.store.shared.RopeSink;
import io.baton.store.shared.Shareable;
import io.baton.store.shared.SharedString;
import io.baton.store.shared.Spool;
import org.jspecify.annotations.Nullable;

/**
 * A writer that also takes stored values. It copies a short one straight into its buffer, and hands
 * a long one to its sink as it is.
 */
public final class Replies extends RespWriter {
  /** From here on, a further copy costs more than a further call on the sink. */
  private static final int MIN_UNBUFFERED_BYTES = 4096;

  private final RopeSink sink;
  private long incompleteCount;

  public Replies(RopeSink sink) {
    super(sink::write);
    this.sink = sink;
  }

  public void bulk(Bytes value) {
    bulk(value, 0, value.length());
  }

  public void bulkOrNil(@Nullable Bytes value) {
    if (value == null) {
      nil();
    } else {
      bulk(value);
    }
  }

  /** Stands in for one element of a reply that has begun, and so can no longer fail as a whole. */
  public void outOfMemory(StoreFullException cause) {
    incompleteCount++;
    error(ErrorCode.OOM.message(String.valueOf(cause.getMessage())));
  }

  /** How often {@link #outOfMemory} has been written. */
  long incompleteCount() {
    return incompleteCount;
  }

  /** One name and value of a map. */
  public void field(String name, String value) {
    bulk(name);
    bulk(value);
  }

  public void field(String name, long value) {
    bulk(name);
    integer(value);
  }

  /** A part of a value. */
  public void bulk(Bytes value, int from, int length) {
    header('$', length);
    if (length >= Shareable.MIN_BYTES && value instanceof Shareable pages) {
      share(pages.share(from, length));
      return;
    }
    if (length >= MIN_UNBUFFERED_BYTES && value instanceof StoredBytes stored) {
      bypass(length);
      stored.forEachPart(from, length, sink::write);
      crlf();
      return;
    }
    for (int done = 0; done < length; done += MAX_BUFFER_BYTES) {
      int part = Math.min(length - done, MAX_BUFFER_BYTES);
      int at = reserve(part);
      value.copyTo(from + done, buffer(), at, part);
    }
    crlf();
  }

  /** All that a spool holds, as one string. */
  public void bulk(Spool value) {
    header('$', value.bytes());
    bypass(value.bytes());
    value.writeTo(sink);
    crlf();
  }

  private void share(SharedString content) {
    bypass(content.length());
    try {
      sink.write(content);
    } finally {
      content.release();
    }
    crlf();
  }
}
