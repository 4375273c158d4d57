package io.baton.node.client;

import io.baton.protocol.runtime.Link;
import io.baton.store.ByteSink;
import java.util.ArrayDeque;
import java.util.Deque;

/** Output that may not leave yet, in stretches that are let go in the order in which they began. */
final class DelayedOutput {
  private final Deque<ByteSink> stretches = new ArrayDeque<>(0);
  private long bytes;

  boolean isEmpty() {
    return stretches.isEmpty();
  }

  long bytes() {
    return bytes;
  }

  void beginStretch() {
    stretches.add(new ByteSink());
  }

  void write(byte[] source, int offset, int length) {
    stretches.getLast().put(source, offset, length);
    bytes += length;
  }

  void releaseOldest(Link link) {
    ByteSink stretch = stretches.poll();
    if (stretch != null) {
      bytes -= stretch.size();
      link.write(stretch.array(), 0, stretch.size());
    }
  }
}
