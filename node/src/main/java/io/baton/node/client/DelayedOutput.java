package io.baton.node.client;

import io.baton.runtime.Link;
import io.baton.store.bytes.ByteSink;
import java.util.ArrayDeque;
import java.util.Deque;

/** Output that may not leave yet, in stretches. Each leaves once it and all before it are free. */
final class DelayedOutput {
  private final Deque<Stretch> stretches = new ArrayDeque<>(0);
  private long bytes;

  /** Output that waits for one reason. */
  static final class Stretch {
    private final ByteSink content = new ByteSink();
    private final Object reason;
    private boolean free;

    private Stretch(Object reason) {
      this.reason = reason;
    }
  }

  boolean isEmpty() {
    return stretches.isEmpty();
  }

  long bytes() {
    return bytes;
  }

  /** Whether what is written now will wait for this reason. */
  boolean waitsFor(Object reason) {
    Stretch last = stretches.peekLast();
    return last != null && !last.free && last.reason.equals(reason);
  }

  Stretch beginStretch(Object reason) {
    stretches.add(new Stretch(reason));
    return stretches.getLast();
  }

  void write(byte[] source, int offset, int length) {
    stretches.getLast().content.put(source, offset, length);
    bytes += length;
  }

  void release(Stretch stretch, Link link) {
    stretch.free = true;
    while (!stretches.isEmpty() && stretches.getFirst().free) {
      ByteSink content = stretches.removeFirst().content;
      bytes -= content.size();
      link.write(content.array(), 0, content.size());
    }
  }

  void discard() {
    stretches.clear();
    bytes = 0;
  }
}
