package io.baton.store.rdb;

import io.baton.store.EditedValue;
import io.baton.store.ElementRun;
import io.baton.store.Keyspace;
import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Slice;
import java.util.function.Supplier;

/**
 * How the elements of a collection lie in its parts, and in RDB when nothing is compressed: a name,
 * a value or both, and perhaps 8 bytes more. They are read and added a run at a time.
 */
record PlainElements<V extends EditedValue>(
    boolean named, boolean valued, boolean numbered, Adder<V> adder) {
  interface Adder<V> {
    void add(V collection, ElementRun run, RdbInput source) throws RdbException;
  }

  /** Adds all of a part. */
  void applyPart(RdbInput in, V collection) throws RdbException {
    ElementRun run = in.run();
    while (in.remaining() > 0) {
      run.clear();
      // The input holds only one long value at a time.
      boolean allShort = true;
      while (allShort && !run.isFull() && in.remaining() > 0) {
        allShort = read(in, run) instanceof Slice;
      }
      adder.add(collection, run, in);
    }
  }

  /**
   * Adds the next elements of a file that are whole in the input and plain, up to {@code left} of
   * them, and returns how many. If none is, the caller must read one bit by bit.
   */
  int load(RdbInput in, long left, Supplier<V> open) throws RdbException {
    if (left == 0 || !isWholeAndPlain(in)) {
      return 0;
    }
    ElementRun run = in.run();
    int added = 0;
    try (V collection = open.get()) {
      do {
        run.clear();
        do {
          read(in, run);
        } while (++added < left && !run.isFull() && isWholeAndPlain(in));
        adder.add(collection, run, in);
      } while (added < left && isWholeAndPlain(in));
    }
    return added;
  }

  private boolean isWholeAndPlain(RdbInput in) {
    int ahead = named ? in.plainStringEnd(0) : 0;
    ahead = valued && ahead >= 0 ? in.plainStringEnd(ahead) : ahead;
    return ahead >= 0 && ahead + (numbered ? Long.BYTES : 0) <= in.remaining();
  }

  /** Returns the element's value. */
  private Bytes read(RdbInput in, ElementRun run) throws RdbException {
    Slice name = named ? in.readPlainString(in.name()) : Slice.EMPTY;
    Bytes value = valued ? in.readPlainValue(run.nextShortValue()) : Slice.EMPTY;
    run.add(name, value, numbered ? in.readLittleEndian(Long.BYTES) : Keyspace.NO_DEADLINE);
    return value;
  }
}
