package io.baton.protocol.resp;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.jspecify.annotations.Nullable;

/** Bytes that have arrived and are not yet used. It grows as they arrive and shrinks when empty. */
public final class InputBuffer {
  private static final byte[] NO_BYTES = {};
  private static final int MAX_ARRAY_BYTES = Integer.MAX_VALUE - 16;

  private final int retainedBytes;
  private byte[] array = NO_BYTES;
  private int start;
  private int end;

  /** When empty, the buffer keeps its array only if that is no larger than this. */
  public InputBuffer(int retainedBytes) {
    this.retainedBytes = retainedBytes;
  }

  public byte[] array() {
    return array;
  }

  public int start() {
    return start;
  }

  public int end() {
    return end;
  }

  public int size() {
    return end - start;
  }

  public boolean isEmpty() {
    return start == end;
  }

  public void append(byte[] bytes, int offset, int length) {
    if (length > array.length - end) {
      makeRoom(Math.addExact(size(), length));
    }
    System.arraycopy(bytes, offset, array, end, length);
    end += length;
  }

  /** The length of the new array that appending this many bytes would take, or 0. */
  public long growthFor(int length) {
    long wanted = (size() + (long) length) * 3 / 2;
    return length <= array.length - end || wanted <= array.length ? 0 : wanted;
  }

  /** Drops the bytes from this offset in {@link #array} on. */
  public void truncate(int offset) {
    end = offset;
  }

  /** Drops the bytes before this offset in {@link #array}. */
  public void consumeTo(int offset) {
    start = offset;
    if (start == end) {
      start = 0;
      end = 0;
      if (array.length > retainedBytes) {
        array = NO_BYTES;
      }
    }
  }

  /** Takes the next line, passing over the empty ones that keep a link alive; null if none. */
  public @Nullable String takeLine() throws ProtocolException {
    while (!isEmpty() && array[start] == '\n') {
      consumeTo(start + 1);
    }
    for (int at = start; at < end; at++) {
      if (array[at] == '\n') {
        String line = new String(array, start, at - start, UTF_8);
        consumeTo(at + 1);
        return line.strip();
      }
    }
    if (size() > RequestParser.MAX_LINE_BYTES) {
      throw new ProtocolException("a line is too long");
    }
    return null;
  }

  /** Always leaves a third free, so that each byte is moved only a few times. */
  private void makeRoom(int needed) {
    int wanted = (int) Math.min(needed + needed / 2L, MAX_ARRAY_BYTES);
    byte[] target = wanted <= array.length ? array : new byte[wanted];
    System.arraycopy(array, start, target, 0, size());
    end = size();
    start = 0;
    array = target;
  }
}
