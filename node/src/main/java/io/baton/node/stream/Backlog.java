package io.baton.node.stream;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.baton.protocol.resp.RespWriter;
import io.baton.store.memory.Faults;
import io.baton.store.shared.RopeSink;
import io.baton.store.shared.SharedString;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The latest part of the replication stream. All replicas read this one copy, each at its pace. It
 * lives off the heap, where the collector would have to copy it while clients wait, and it shares
 * the pages of long strings.
 */
public final class Backlog implements RopeSink, AutoCloseable {
  private static final int BLOCK_BYTES = 32 * 1024;
  private static final int MAX_SPARE_BLOCKS = 128;

  /** Each ends where the next begins. */
  private final List<Part> parts = new ArrayList<>();

  /** Those of the parts that are long strings. */
  private final Deque<Shared> strings = new ArrayDeque<>();

  private final Deque<Block> spare = new ArrayDeque<>();
  private final byte[] outgoing = new byte[BLOCK_BYTES];

  /** The last part, if that is a block. */
  private @Nullable Block open;

  private @Nullable Faults faults;
  private long start;
  private long end;
  private long blockBytes;

  private sealed interface Part {
    long offset();
  }

  private record Shared(long offset, SharedString string) implements Part {}

  private static final class Block implements Part {
    /** Null for a block on the heap. */
    final @Nullable Arena arena;

    final MemorySegment memory;
    long offset;

    Block(@Nullable Arena arena) {
      this.arena = arena;
      this.memory =
          arena == null
              ? MemorySegment.ofArray(new byte[BLOCK_BYTES])
              : arena.allocate(BLOCK_BYTES);
    }

    void free() {
      if (arena != null) {
        arena.close();
      }
    }

    @Override
    public long offset() {
      return offset;
    }
  }

  /** The oldest offset that can be read. */
  public long start() {
    return start;
  }

  /** The stream's length. */
  public long end() {
    return end;
  }

  /** Its memory outside the store. */
  public long blockBytes() {
    return blockBytes;
  }

  public void inject(Faults injected) {
    faults = injected;
  }

  public void restartAt(long offset) {
    release(parts);
    start = offset;
    end = offset;
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    int done = 0;
    while (done < length) {
      Block block = open == null || end - open.offset == BLOCK_BYTES ? openBlock() : open;
      int used = (int) (end - block.offset);
      int count = Math.min(length - done, BLOCK_BYTES - used);
      MemorySegment.copy(bytes, offset + done, block.memory, JAVA_BYTE, used, count);
      done += count;
      end += count;
    }
  }

  @Override
  public void write(SharedString string) {
    strings.add(new Shared(end, string.share()));
    parts.add(strings.getLast());
    open = null;
    end += string.length();
  }

  /** Passes on some bytes from an offset below {@link #end}, and returns the offset after them. */
  public long read(long from, RespWriter.Sink sink) {
    int index = indexOf(from);
    Part part = parts.get(index);
    int within = (int) (from - part.offset());
    long partEnd = index + 1 < parts.size() ? parts.get(index + 1).offset() : end;
    int length = (int) Math.min(outgoing.length, partEnd - from);
    switch (part) {
      case Block block -> MemorySegment.copy(block.memory, JAVA_BYTE, within, outgoing, 0, length);
      case Shared shared -> shared.string.copyTo(within, outgoing, 0, length);
    }
    sink.write(outgoing, 0, length);
    return from + length;
  }

  /** How much is left, from an offset on, of the first long string that ends after it. */
  public long restOfNextString(long from) {
    if (!strings.isEmpty()) {
      for (Shared shared : strings) {
        long rest = shared.offset + shared.string.length() - Math.max(from, shared.offset);
        if (rest > 0) {
          return rest;
        }
      }
    }
    return 0;
  }

  /** Drops the whole blocks and pages that lie before an offset. */
  public void trimTo(long offset) {
    if (offset - start >= BLOCK_BYTES) {
      release(parts.subList(0, indexOf(offset)));
      start = parts.getFirst().offset();
      if (parts.getFirst() instanceof Shared(long begin, SharedString string)) {
        string.releaseBefore((int) (offset - begin));
        start = offset;
      }
    }
  }

  @Override
  public void close() {
    restartAt(end);
    spare.forEach(Block::free);
    spare.clear();
  }

  private Block openBlock() {
    Block block = spare.isEmpty() ? newBlock() : spare.pop();
    block.offset = end;
    parts.add(block);
    blockBytes += BLOCK_BYTES;
    open = block;
    return block;
  }

  /** A write that has been made must get into the stream, so the heap stands in for the system. */
  @SuppressWarnings("MustBeClosedChecker") // Closed when the block is released.
  private Block newBlock() {
    try {
      return new Block(faults != null && faults.systemRefuses() ? null : Arena.ofConfined());
    } catch (OutOfMemoryError e) {
      return new Block(null);
    }
  }

  /** The index of the last part that begins at or before an offset. */
  private int indexOf(long offset) {
    int low = 0;
    int high = parts.size() - 1;
    while (low < high) {
      int middle = (low + high + 1) >>> 1;
      if (parts.get(middle).offset() <= offset) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  private void release(List<Part> unused) {
    for (Part part : unused) {
      switch (part) {
        case Shared _ -> strings.removeFirst().string.release();
        case Block block -> release(block);
      }
    }
    unused.clear();
  }

  private void release(Block block) {
    open = block.equals(open) ? null : open;
    blockBytes -= BLOCK_BYTES;
    if (spare.size() < MAX_SPARE_BLOCKS && block.arena != null) {
      spare.push(block);
    } else {
      block.free();
    }
  }
}
