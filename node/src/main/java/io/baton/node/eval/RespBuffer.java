package io.baton.node.eval;

import io.baton.lua.vm.LuaError;
import io.baton.node.call.Replies;
import io.baton.node.data.Dataset;
import io.baton.node.data.MemoryBudget;
import io.baton.node.script.ScriptMemory;
import io.baton.store.memory.StoreFullException;
import io.baton.store.scratch.ScratchBytes;

/**
 * Holds RESP on its way into or out of a script, off the heap, and up to the memory that the script
 * may have.
 */
final class RespBuffer {
  /** So much is taken even in a full process. */
  private static final long GRANTED_BYTES = 1 << 20;

  private final ScriptMemory memory;
  private final MemoryBudget budget;
  private final ScratchBytes bytes;
  private final Replies writer = new Replies(this::append);
  private boolean overflowed;

  RespBuffer(ScriptMemory memory, Dataset dataset) {
    this.memory = memory;
    this.budget = dataset.memory();
    this.bytes = new ScratchBytes(dataset.store());
  }

  Replies writer() {
    return writer;
  }

  /**
   * All that was written since it was cleared.
   *
   * @throws LuaError if that is too much
   */
  ScratchBytes end() {
    writer.flush();
    checkFits();
    return bytes;
  }

  void checkFits() {
    if (overflowed) {
      throw LuaError.outOfMemory();
    }
  }

  void clear() {
    writer.flush();
    bytes.close();
    overflowed = false;
  }

  /** Drops what does not fit: a command must not be interrupted halfway through its reply. */
  private void append(byte[] array, int offset, int length) {
    long size = bytes.size() + length;
    overflowed =
        overflowed
            || (size > GRANTED_BYTES
                && (size > memory.limitBytes() || !budget.fitsOffHeap(length)));
    try {
      if (!overflowed) {
        bytes.append(array, offset, length);
      }
    } catch (StoreFullException e) {
      overflowed = true;
    }
  }
}
