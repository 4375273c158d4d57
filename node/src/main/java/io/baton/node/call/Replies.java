package io.baton.node.call;

import io.baton.protocol.resp.RespWriter;
import io.baton.store.bytes.Bytes;
import org.jspecify.annotations.Nullable;

/** A writer that also takes stored values, copying them straight into its buffer. */
public final class Replies extends RespWriter {
  public Replies(Sink sink) {
    super(sink);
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
    for (int done = 0; done < length; done += MAX_BUFFER_BYTES) {
      int part = Math.min(length - done, MAX_BUFFER_BYTES);
      int at = reserve(part);
      value.copyTo(from + done, buffer(), at, part);
    }
    crlf();
  }
}
