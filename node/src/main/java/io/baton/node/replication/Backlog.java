package io.baton.node.replication;

import io.baton.protocol.resp.RespWriter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** The latest part of the replication stream. All replicas read this one copy, each at its pace. */
final class Backlog {
  private static final int BLOCK_BYTES = 16 * 1024;

  /** Trimmed blocks are used again: they have grown old, and would be costly garbage. */
  private static final int MAX_SPARE_BLOCKS = 256;

  private final List<byte[]> blocks = new ArrayList<>();
  private final Deque<byte[]> spare = new ArrayDeque<>();
  private long start;
  private long end;

  /** The oldest offset that can be read. */
  long start() {
    return start;
  }

  /** The stream's length. */
  long end() {
    return end;
  }

  void restartAt(long offset) {
    blocks.clear();
    start = offset;
    end = offset;
  }

  void append(byte[] bytes, int offset, int length) {
    int done = 0;
    while (done < length) {
      int used = (int) ((end - start) % BLOCK_BYTES);
      if (used == 0) {
        blocks.add(spare.isEmpty() ? new byte[BLOCK_BYTES] : spare.pop());
      }
      int part = Math.min(length - done, BLOCK_BYTES - used);
      System.arraycopy(bytes, offset + done, blocks.getLast(), used, part);
      done += part;
      end += part;
    }
  }

  /** Passes on some bytes from an offset below {@link #end}, and returns the offset after them. */
  long read(long from, RespWriter.Sink sink) {
    int within = (int) ((from - start) % BLOCK_BYTES);
    int length = (int) Math.min(BLOCK_BYTES - within, end - from);
    sink.write(blocks.get((int) ((from - start) / BLOCK_BYTES)), within, length);
    return from + length;
  }

  /** Drops the whole blocks that lie before an offset. */
  void trimTo(long offset) {
    if (offset - start < BLOCK_BYTES) {
      return;
    }
    List<byte[]> dropped = blocks.subList(0, (int) ((offset - start) / BLOCK_BYTES));
    spare.addAll(dropped.subList(0, Math.min(dropped.size(), MAX_SPARE_BLOCKS - spare.size())));
    start += (long) dropped.size() * BLOCK_BYTES;
    dropped.clear();
  }
}
