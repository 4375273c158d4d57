package io.baton.node.client;

import io.baton.node.call.Batch;
import io.baton.node.call.Call;
import io.baton.node.call.Caller;
import io.baton.node.call.CommandException;
import io.baton.node.call.Demand;
import io.baton.node.data.MemoryBudget;
import io.baton.protocol.command.CommandSpec;
import io.baton.store.shared.Rope;
import io.baton.store.shared.RopeSlice;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The commands that a client has queued since MULTI, kept as the bytes they came in. */
public final class Transaction {
  /**
   * The commands lie in parts of about this size, since one array that doubles would take up to
   * three times theirs.
   */
  private static final int PART_BYTES = 128 * 1024;

  private final Deque<Rope> parts = new ArrayDeque<>(1);
  private final Demand demand = new Demand();
  private long bytes;
  private long pagedBytes;

  /** How much of the first part has run. */
  private int offset;

  private int size;
  private boolean doomed;

  public int size() {
    return size;
  }

  /** Whether a command was refused while queueing, so that EXEC must run none. */
  public boolean isDoomed() {
    return doomed;
  }

  /** The length of its commands. */
  public long bytes() {
    return bytes;
  }

  /** The part of that which is long strings in the store's pages. */
  long pagedBytes() {
    return pagedBytes;
  }

  public void forEach(Batch batch, Caller caller, Consumer<Call> action) {
    for (Rope part : parts) {
      batch.forEachWhile(
          part,
          0,
          caller,
          call -> {
            action.accept(call);
            return true;
          });
    }
  }

  /** Goes on where it last stopped, until the action answers false. What has run is freed. */
  public void run(Batch batch, Caller caller, Predicate<Call> action) {
    boolean[] goesOn = {true};
    while (goesOn[0] && !parts.isEmpty()) {
      offset =
          batch.forEachWhile(
              parts.getFirst(),
              offset,
              caller,
              call -> {
                goesOn[0] = action.test(call);
                return goesOn[0];
              });
      if (goesOn[0]) {
        parts.removeFirst().clear();
        offset = 0;
      }
    }
  }

  /** Frees its commands. */
  public void clear() {
    parts.forEach(Rope::clear);
    parts.clear();
    bytes = 0;
    pagedBytes = 0;
  }

  /** EXEC is routed as if it were all of its commands at once. */
  public Demand demand() {
    return demand;
  }

  public void doom() {
    doomed = true;
    clear();
  }

  public void queue(Call call, CommandSpec spec, long limitBytes, MemoryBudget budget) {
    RopeSlice request = call.encoded();
    if (bytes + request.totalBytes() > limitBytes) {
      throw new CommandException("ERR the transaction exceeds client-query-buffer-limit");
    }
    if (!doomed) {
      request.writeTo(partFor(request.heapBytes(), budget));
      bytes += request.totalBytes();
      pagedBytes += request.totalBytes() - request.heapBytes();
      demand.add(call, spec);
    }
    size++;
  }

  private Rope partFor(int length, MemoryBudget budget) {
    Rope last = parts.peekLast();
    if (last != null && last.size() + (long) length <= Math.max(last.array().length, PART_BYTES)) {
      return last;
    }
    // A small transaction is never refused.
    if ((last != null || length > PART_BYTES)
        && !budget.fitsOnHeap(Math.max(length, 2 * PART_BYTES))) {
      throw new CommandException("OOM " + MemoryBudget.REFUSAL);
    }
    parts.add(new Rope());
    return parts.getLast();
  }
}
