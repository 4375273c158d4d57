package io.baton.node.command.hyperloglog;

import static io.baton.node.command.hyperloglog.Encoding.HEADER_BYTES;
import static io.baton.node.command.hyperloglog.Observation.REGISTERS;

import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Slice;
import java.util.Arrays;

/**
 * A copy of a HyperLogLog that is being changed. The same registers can be written as different
 * runs, so to give Valkey's bytes it changes only the runs around each register that it raises.
 */
final class Sketch {
  private static final int MAX_SPARSE_RANK = 32;
  private static final int MAX_RANK_RUN = 4;
  private static final int MAX_SHORT_ZERO_RUN = 64;

  /** Steps in which runs are joined after a change, from the run before it on. */
  private static final int JOIN_STEPS = 5;

  /** A run of zeros may become two long ones with a rank between them. */
  private static final int MAX_SPLIT_BYTES = 5;

  private final long maxSparseBytes;
  private final byte[] split = new byte[MAX_SPLIT_BYTES];
  private byte[] bytes;
  private int length;

  /** A string whose header has been checked. */
  Sketch(Bytes value, long maxSparseBytes) {
    this.maxSparseBytes = maxSparseBytes;
    length = value.length();
    bytes = Encoding.padded(value);
  }

  static Sketch empty(long maxSparseBytes) {
    byte[] bytes = Arrays.copyOf(Encoding.newHeader(), HEADER_BYTES + 2);
    putRun(bytes, HEADER_BYTES, 0, REGISTERS);
    return new Sketch(Slice.of(bytes), maxSparseBytes);
  }

  /** The string, with its cached count marked as stale. */
  Slice changedValue() {
    return new Slice().set(Encoding.stale(bytes), 0, length);
  }

  /** Returns whether the register was lower. */
  boolean raise(int register, int rank) {
    if (rank > MAX_SPARSE_RANK) {
      makeDense();
    }
    return Encoding.isDense(bytes) ? raiseDense(register, rank) : raiseSparse(register, rank);
  }

  void makeDense() {
    if (!Encoding.isDense(bytes)) {
      Registers registers = new Registers();
      Encoding.mergeInto(registers, new Slice().set(bytes, 0, length));
      bytes = Encoding.padded(Encoding.emptyDense(bytes));
      length = Encoding.DENSE_BYTES;
      raiseTo(registers);
    }
  }

  void raiseTo(Registers registers) {
    for (int at = registers.nextUsed(0); at < REGISTERS; at = registers.nextUsed(at + 1)) {
      raise(at, registers.get(at));
    }
  }

  private boolean raiseDense(int register, int rank) {
    int bit = Encoding.bitOf(register);
    int old = Encoding.denseRank(bytes, bit);
    if (rank > old) {
      Encoding.putDenseRank(bytes, bit, rank);
    }
    return rank > old;
  }

  private boolean raiseSparse(int register, int rank) {
    int previous = HEADER_BYTES;
    int at = HEADER_BYTES;
    int first = 0;
    while (at < length && first + Encoding.runLength(bytes, at) <= register) {
      first += Encoding.runLength(bytes, at);
      previous = at;
      at += Encoding.runBytes(bytes, at);
    }
    if (at + Encoding.runBytes(bytes, at) > length) {
      throw Encoding.corrupted();
    }
    int old = Encoding.runRank(bytes, at);
    if (rank <= old) {
      return false;
    }
    int end = putRun(split, 0, old, register - first);
    end = putRun(split, end, rank, 1);
    end = putRun(split, end, old, first + Encoding.runLength(bytes, at) - register - 1);
    int growth = end - Encoding.runBytes(bytes, at);
    if (growth > 0 && length + growth > maxSparseBytes) {
      makeDense();
      return raiseDense(register, rank);
    }
    shift(at + end - growth, growth);
    System.arraycopy(split, 0, bytes, at, end);
    joinFrom(previous);
    return true;
  }

  private void joinFrom(int start) {
    int at = start;
    for (int step = 0; step < JOIN_STEPS && at + 1 < length; step++) {
      int rank = Encoding.runRank(bytes, at);
      if (rank > 0 && rank == Encoding.runRank(bytes, at + 1) && joined(at) <= MAX_RANK_RUN) {
        putRun(bytes, at, rank, joined(at));
        shift(at + 2, -1);
      } else {
        at += Encoding.runBytes(bytes, at);
      }
    }
  }

  private int joined(int at) {
    return Encoding.runLength(bytes, at) + Encoding.runLength(bytes, at + 1);
  }

  /** Moves the bytes from a position on by some distance. */
  private void shift(int from, int distance) {
    if (length + distance >= bytes.length) {
      bytes = Arrays.copyOf(bytes, 2 * bytes.length);
    }
    System.arraycopy(bytes, from, bytes, from + distance, length - from);
    length += distance;
  }

  /** Returns the position after the run. An empty one takes no room. */
  private static int putRun(byte[] target, int position, int rank, int count) {
    if (count == 0) {
      return position;
    }
    int at = position;
    if (rank == 0 && count > MAX_SHORT_ZERO_RUN) {
      target[at++] = (byte) (0x40 | ((count - 1) >>> 8));
    }
    target[at] = (byte) (rank == 0 ? count - 1 : 0x80 | ((rank - 1) << 2) | (count - 1));
    return at + 1;
  }
}
