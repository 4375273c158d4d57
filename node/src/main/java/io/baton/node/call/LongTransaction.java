package io.baton.node.call;

import io.baton.node.data.Dataset;
import io.baton.protocol.resp.ProtocolException;
import io.baton.store.bytes.Slice;
import io.baton.store.memory.StoreFullException;
import io.baton.store.shared.Rope;
import io.baton.store.shared.RopeSlice;
import io.baton.store.shared.SharedString;
import io.baton.store.shared.Splices;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * The commands of a replayed transaction whose EXEC is long in coming. They wait in pages, since a
 * script or SORT can write more than the heap holds.
 */
public final class LongTransaction {
  /** This much of a transaction may wait on the heap. */
  public static final int MAX_HEAP_BYTES = 1 << 20;

  private final Dataset dataset;
  private final Deque<Part> parts = new ArrayDeque<>(0);
  private long bytes;

  private record Part(SharedString array, Splices splices) {}

  /** Takes whole commands that fill an array. */
  @FunctionalInterface
  public interface Reader {
    void read(byte[] commands, Splices splices) throws ProtocolException;
  }

  public LongTransaction(Dataset dataset) {
    this.dataset = dataset;
  }

  public boolean isEmpty() {
    return parts.isEmpty();
  }

  public long bytes() {
    return bytes;
  }

  /** Takes over the first bytes of the input, which are whole commands. */
  public void take(RequestBuffer input, int count) throws ProtocolException {
    int end = input.start() + count;
    Rope commands = new Rope();
    SharedString array = dataset.store().newSharedString(count);
    parts.add(new Part(array, commands.splices()));
    if (!dataset.memory().fitsOffHeap(count)) {
      throw Replayer.tooLarge();
    }
    try {
      new RopeSlice().set(input.array(), input.start(), end, input.splices()).writeTo(commands);
      array.fill(Slice.of(commands.array()), 0, count);
    } catch (StoreFullException e) {
      throw Replayer.tooLarge();
    }
    bytes += commands.totalBytes();
    input.consumeTo(end);
  }

  /** Passes the commands on, and frees each part once it has been read. */
  public void drainTo(Reader reader) throws ProtocolException {
    while (!parts.isEmpty()) {
      reader.read(parts.getFirst().array.toArray(), parts.getFirst().splices);
      dropFirst();
    }
    bytes = 0;
  }

  public void clear() {
    while (!parts.isEmpty()) {
      dropFirst();
    }
    bytes = 0;
  }

  private void dropFirst() {
    Part part = parts.removeFirst();
    part.array.release();
    part.splices.clear();
  }
}
