package io.baton.node.call;

import io.baton.runtime.Link;
import io.baton.store.shared.RopeSink;
import io.baton.store.shared.SharedString;
import java.nio.ByteBuffer;

/** Writes to a link. A long string stays in its pages until the peer takes it. */
public record LinkSink(Link link) implements RopeSink {
  @Override
  public void write(byte[] bytes, int offset, int length) {
    link.write(bytes, offset, length);
  }

  @Override
  public void write(ByteBuffer bytes) {
    link.write(bytes);
  }

  @Override
  public void write(SharedString string) {
    link.write(string.open(), string.length());
  }
}
