package io.baton.node.move;

import io.baton.store.Store;
import io.baton.store.shared.RopeSlice;
import io.baton.store.shared.Spool;
import java.util.ArrayDeque;
import java.util.Deque;

/** Commands that wait to be sent, cut between commands into frames of about one size. */
final class WriteFrames {
  /** Frames beyond this much are kept in pages. */
  private static final int MAX_HEAP_BYTES = 1 << 20;

  private final Store store;
  private final int frameBytes;
  private final Deque<Spool> frames = new ArrayDeque<>();
  private long bytes;

  WriteFrames(Store store, int frameBytes) {
    this.store = store;
    this.frameBytes = frameBytes;
  }

  /** Adds a whole command. */
  void put(RopeSlice command) {
    Spool last = frames.peekLast();
    if (last == null || last.bytes() >= frameBytes) {
      if (last != null && bytes > MAX_HEAP_BYTES) {
        last.moveOffHeap();
      }
      last = store.newSpool();
      frames.add(last);
    }
    bytes += command.totalBytes();
    command.writeTo(last);
  }

  /** Takes over the frames of another, behind its own. */
  void takeAll(WriteFrames other) {
    frames.addAll(other.frames);
    bytes += other.bytes;
    other.frames.clear();
    other.bytes = 0;
  }

  /** The caller clears it. */
  Spool removeFirst() {
    Spool frame = frames.removeFirst();
    bytes -= frame.bytes();
    return frame;
  }

  void clear() {
    frames.forEach(Spool::clear);
    frames.clear();
    bytes = 0;
  }

  int count() {
    return frames.size();
  }

  long bytes() {
    return bytes;
  }
}
