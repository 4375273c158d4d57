package io.baton.node.move;

import io.baton.store.bytes.ByteSink;
import java.util.ArrayDeque;
import java.util.Deque;

/** Commands that wait to be sent, cut between commands into frames of about one size. */
final class WriteFrames {
  private final int frameBytes;
  private final Deque<ByteSink> frames = new ArrayDeque<>();
  private long bytes;

  WriteFrames(int frameBytes) {
    this.frameBytes = frameBytes;
  }

  /** Adds whole commands. */
  void put(byte[] commands, int offset, int length) {
    if (frames.isEmpty() || frames.getLast().size() >= frameBytes) {
      frames.add(new ByteSink());
    }
    frames.getLast().put(commands, offset, length);
    bytes += length;
  }

  /** Takes over the frames of another, behind its own. */
  void takeAll(WriteFrames other) {
    frames.addAll(other.frames);
    bytes += other.bytes;
    other.frames.clear();
    other.bytes = 0;
  }

  ByteSink removeFirst() {
    ByteSink frame = frames.removeFirst();
    bytes -= frame.size();
    return frame;
  }

  int count() {
    return frames.size();
  }

  long bytes() {
    return bytes;
  }
}
