package io.baton.node.client;

import io.baton.store.shared.Rope;
import io.baton.store.shared.RopeSink;
import io.baton.store.shared.SharedString;
import java.util.ArrayDeque;
import java.util.Deque;

/** Output that may not leave yet, in stretches. Each leaves once it and all before it are free. */
final class DelayedOutput implements RopeSink {
  private final Deque<Stretch> stretches = new ArrayDeque<>(0);
  private long bytes;
  private long pagedBytes;

  /** Output that waits for one reason. */
  static final class Stretch {
    private final Rope content = new Rope();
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

  long pagedBytes() {
    return pagedBytes;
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

  @Override
  public void write(byte[] source, int offset, int length) {
    stretches.getLast().content.put(source, offset, length);
    bytes += length;
  }

  @Override
  public void write(SharedString string) {
    stretches.getLast().content.write(string);
    bytes += string.length();
    pagedBytes += string.length();
  }

  void release(Stretch stretch, RopeSink link) {
    stretch.free = true;
    while (!stretches.isEmpty() && stretches.getFirst().free) {
      Rope content = stretches.removeFirst().content;
      bytes -= content.totalBytes();
      pagedBytes -= content.splices().bytes();
      content.slice().writeTo(link);
      content.clear();
    }
  }

  void discard() {
    stretches.forEach(stretch -> stretch.content.clear());
    stretches.clear();
    bytes = 0;
    pagedBytes = 0;
  }
}
