package io.baton.node.eval;

import io.baton.lua.vm.Heap;
import io.baton.node.call.Replies;
import io.baton.store.bytes.ByteSink;

/** Holds RESP on its way into or out of a script, up to the memory that the script may have. */
final class RespBuffer {
  private static final int RETAINED_BYTES = 64 * 1024;

  private final Replies writer = new Replies(this::append);
  private ByteSink bytes = new ByteSink();
  private long limitBytes;
  private long writtenBytes;

  /** Empties the buffer, and gives the writer that fills it. */
  Replies begin(long limit) {
    clear();
    limitBytes = limit;
    return writer;
  }

  Replies writer() {
    return writer;
  }

  /**
   * All that was written.
   *
   * @throws LuaError if that is too much for this heap
   */
  ByteSink end(Heap heap) {
    writer.flush();
    checkFits(heap);
    return bytes;
  }

  void checkFits(Heap heap) {
    heap.checkFits(writtenBytes);
  }

  void clear() {
    writer.flush();
    writtenBytes = 0;
    if (bytes.size() > RETAINED_BYTES) {
      bytes = new ByteSink();
    } else {
      bytes.clear();
    }
  }

  /** Drops what does not fit: a command must not be interrupted halfway through its reply. */
  private void append(byte[] array, int offset, int length) {
    writtenBytes += length;
    if (writtenBytes <= limitBytes) {
      bytes.put(array, offset, length);
    }
  }
}
