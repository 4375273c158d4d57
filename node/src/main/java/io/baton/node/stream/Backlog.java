package io.baton.node.stream;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.baton.protocol.resp.RespWriter;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * The latest part of the replication stream. All replicas read this one copy, each at its pace. It
 * lives off the heap, where the collector would have to copy it while clients wait.
 */
public final class Backlog implements AutoCloseable {
  private static final int BLOCK_BYTES = 32 * 1024;
  private static final int MAX_SPARE_BLOCKS = 128;

  private final List<Block> blocks = new ArrayList<>();
  private final Deque<Block> spare = new ArrayDeque<>();
  private final byte[] outgoing = new byte[BLOCK_BYTES];
  private long start;
  private long end;

  private record Block(Arena arena, MemorySegment memory) {}

  /** The oldest offset that can be read. */
  public long start() {
    return start;
  }

  /** The stream's length. */
  public long end() {
    return end;
  }

  public void restartAt(long offset) {
    release(blocks);
    start = offset;
    end = offset;
  }

  public void append(byte[] bytes, int offset, int length) {
    int done = 0;
    while (done < length) {
      int used = (int) ((end - start) % BLOCK_BYTES);
      if (used == 0) {
        blocks.add(spare.isEmpty() ? newBlock() : spare.pop());
      }
      int part = Math.min(length - done, BLOCK_BYTES - used);
      MemorySegment.copy(bytes, offset + done, blocks.getLast().memory, JAVA_BYTE, used, part);
      done += part;
      end += part;
    }
  }

  /** Passes on some bytes from an offset below {@link #end}, and returns the offset after them. */
  public long read(long from, RespWriter.Sink sink) {
    Block block = blocks.get((int) ((from - start) / BLOCK_BYTES));
    int within = (int) ((from - start) % BLOCK_BYTES);
    int length = (int) Math.min(BLOCK_BYTES - within, end - from);
    MemorySegment.copy(block.memory, JAVA_BYTE, within, outgoing, 0, length);
    sink.write(outgoing, 0, length);
    return from + length;
  }

  /** Drops the whole blocks that lie before an offset. */
  public void trimTo(long offset) {
    if (offset - start >= BLOCK_BYTES) {
      int count = (int) ((offset - start) / BLOCK_BYTES);
      release(blocks.subList(0, count));
      start += (long) count * BLOCK_BYTES;
    }
  }

  @Override
  public void close() {
    restartAt(end);
    spare.forEach(block -> block.arena.close());
    spare.clear();
  }

  @SuppressWarnings("MustBeClosedChecker") // Closed when the block is released.
  private static Block newBlock() {
    Arena arena = Arena.ofConfined();
    return new Block(arena, arena.allocate(BLOCK_BYTES));
  }

  private void release(List<Block> unused) {
    for (Block block : unused) {
      if (spare.size() < MAX_SPARE_BLOCKS) {
        spare.push(block);
      } else {
        block.arena.close();
      }
    }
    unused.clear();
  }
}
