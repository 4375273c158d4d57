package io.baton.store.rdb;

import static java.util.Objects.requireNonNull;

import io.baton.store.ElementRun;
import io.baton.store.Keyspace;
import io.baton.store.Store;
import io.baton.store.bytes.ArrayBytes;
import io.baton.store.bytes.ByteSink;
import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Slice;
import io.baton.store.shared.Shareable;
import io.baton.store.shared.SharedString;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A reading position, which knows its offset in the whole file for error messages. It reads an
 * array in place, and anything else through windows that it copies to the heap.
 */
final class RdbInput implements AutoCloseable {
  private static final int WINDOW_BYTES = 64 * 1024;

  /** The array ended too soon. To a push parser that only means "wait for more". */
  static final class Truncated extends RdbException {
    private Truncated(long offset) {
      super("the data ends too soon at byte " + offset);
    }

    @Override
    public synchronized Throwable fillInStackTrace() {
      return this;
    }
  }

  private byte[] array = {};
  private int position;
  private int limit;
  private long offsetOfArray;

  /** Null if the array is all of the input. Otherwise the array has these positions of it. */
  private @Nullable Bytes source;

  private int windowStart;
  private int windowEnd;

  /** Null until it is known where the values go. */
  private @Nullable Store store;

  /** The latest long value. */
  private @Nullable SharedString held;

  private final Slice name = new Slice();
  private @Nullable ElementRun run;

  /** Starts on new bytes, the first of which has this offset in the file. */
  RdbInput reset(byte[] bytes, int start, int length, long fileOffset) {
    position = Objects.checkFromIndexSize(start, length, bytes.length);
    array = bytes;
    limit = start + length;
    offsetOfArray = fileOffset - start;
    source = null;
    windowStart = 0;
    windowEnd = limit;
    return this;
  }

  /** Starts on a part of some bytes, as if it were a file of its own. */
  RdbInput reset(Bytes bytes, int start, int length) {
    if (bytes instanceof ArrayBytes whole) {
      return reset(whole.array(), whole.offset() + start, length, 0);
    }
    position = Objects.checkFromIndexSize(start, length, bytes.length());
    limit = start + length;
    offsetOfArray = -start;
    source = bytes;
    windowStart = start;
    windowEnd = start;
    return this;
  }

  /** Says which store takes the long values. */
  void use(@Nullable Store target) {
    store = target;
  }

  void requireHeap(long bytes) {
    if (store != null) {
      store.requireHeap(bytes);
    }
  }

  /** Pages for a long value, valid until the next one. Null if there is no store. */
  @Nullable SharedString newLongValue(int length) {
    return store == null ? null : hold(store.newSharedString(length));
  }

  /** The next bytes as a long value, valid until the next one. Null if they must be copied. */
  @Nullable SharedString share(int count) throws Truncated {
    return count >= Shareable.MIN_BYTES && source instanceof Shareable pages
        ? hold(pages.share(skip(count), count))
        : null;
  }

  @Override
  public void close() {
    if (held != null) {
      held.release();
      held = null;
    }
  }

  /** The array of the latest {@link #take}. Earlier ones stay as they are. */
  byte[] array() {
    return array;
  }

  int position() {
    return position;
  }

  int remaining() {
    return limit - position;
  }

  /** Passes over bytes, and returns the index of the first in {@link #array}. */
  int take(int count) throws Truncated {
    int start = skip(count);
    if (position > windowEnd) {
      moveWindow(start, Math.clamp(limit - start, count, Math.max(count, WINDOW_BYTES)));
    }
    return start - windowStart;
  }

  /** Points {@code target} at the next bytes. */
  Slice take(int count, Slice target) throws Truncated {
    int start = take(count);
    return target.set(array, start, count);
  }

  void copy(int count, ByteSink out) throws Truncated {
    int start = take(count);
    out.put(array, start, count);
  }

  /** Passes over bytes without reading them, and returns the position of the first. */
  int skip(int count) throws Truncated {
    if (count > remaining()) {
      throw new Truncated(offsetOfArray + limit);
    }
    position += count;
    return position - count;
  }

  int peekByte() throws Truncated {
    int value = readByte();
    position--;
    return value;
  }

  int readByte() throws Truncated {
    int at = take(1);
    return array[at] & 0xff;
  }

  /** Reads a signed number of {@code width} bytes, least significant first. */
  long readLittleEndian(int width) throws Truncated {
    int start = take(width);
    return littleEndian(array, start, width);
  }

  static long littleEndian(byte[] bytes, int start, int width) {
    long value = bytes[start + width - 1];
    for (int i = width - 2; i >= 0; i--) {
      value = value << Byte.SIZE | (bytes[start + i] & 0xff);
    }
    return value;
  }

  /** The result is unsigned. */
  long readLength() throws RdbException {
    int first = readByte();
    if (first < Rdb.LENGTH_14) {
      return first;
    }
    if (first < Rdb.LENGTH_32) {
      return (long) (first - Rdb.LENGTH_14) << Byte.SIZE | readByte();
    }
    return switch (first) {
      case Rdb.LENGTH_32 ->
          Integer.toUnsignedLong(Integer.reverseBytes((int) readLittleEndian(Integer.BYTES)));
      case Rdb.LENGTH_64 -> Long.reverseBytes(readLittleEndian(Long.BYTES));
      default -> throw error("unknown length encoding " + first);
    };
  }

  /** The number of elements that follow. */
  long readCount() throws RdbException {
    long count = readLength();
    if (count < 0) {
      throw error("impossible number of elements " + Long.toUnsignedString(count));
    }
    return count;
  }

  int readStringLength() throws RdbException {
    long length = readLength();
    if (length < 0 || length > Keyspace.MAX_STRING_BYTES) {
      throw error("a string of " + Long.toUnsignedString(length) + " bytes exceeds 512 MB");
    }
    return (int) length;
  }

  /** Points {@code target} at a string that {@link Rdb#putString} wrote and that is here whole. */
  Slice readPlainString(Slice target) throws RdbException {
    return take(readStringLength(), target);
  }

  /** The same, but a long one may stay in its pages. */
  Bytes readPlainValue(Slice target) throws RdbException {
    return takeValue(readStringLength(), target);
  }

  Bytes takeValue(int count, Slice target) throws Truncated {
    SharedString shared = share(count);
    return shared != null ? shared : take(count, target);
  }

  /**
   * Looks at a string that begins so far ahead, and returns how far ahead it ends, or -1 unless it
   * is short, not encoded, and here whole.
   */
  int plainStringEnd(int ahead) {
    int at = position + ahead;
    if (source != null || at + 2 > limit || (array[at] & 0xff) >= Rdb.LENGTH_32) {
      return -1;
    }
    int first = array[at];
    int end =
        first < Rdb.LENGTH_14
            ? ahead + 1 + first
            : ahead + 2 + ((first - Rdb.LENGTH_14) << Byte.SIZE | (array[at + 1] & 0xff));
    return end <= remaining() ? end : -1;
  }

  /** A view to read a name into, for the moment. */
  Slice name() {
    return name;
  }

  /** The run for the collection that is being read. */
  ElementRun run() {
    if (run == null) {
      run = new ElementRun();
    }
    return run;
  }

  /** An error in what was read last. */
  RdbException error(String cause) {
    return new RdbException(cause + " at byte " + (offsetOfArray + position - 1));
  }

  private SharedString hold(SharedString value) {
    close();
    held = value;
    return value;
  }

  private void moveWindow(int start, int length) {
    if (length > WINDOW_BYTES) {
      requireHeap(length);
    }
    array = new byte[length];
    requireNonNull(source).copyTo(start, array, 0, length);
    windowStart = start;
    windowEnd = start + length;
  }
}
