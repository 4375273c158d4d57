package io.baton.store.shared;

import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Slice;
import java.util.Objects;

/** A reusable view of part of an array, with the long strings that belong between its bytes. */
public final class RopeSlice implements Bytes {
  private byte[] array = {};
  private int from;
  private int to;
  private Splices splices = Splices.NONE;

  public static RopeSlice of(byte[] array) {
    return new RopeSlice().set(array, 0, array.length, Splices.NONE);
  }

  public RopeSlice set(byte[] array, int from, int to, Splices splices) {
    this.array = array;
    this.from = from;
    this.to = to;
    this.splices = splices;
    return this;
  }

  /** Like {@link #length}, for a slice that may exceed 2 GB. */
  public long totalBytes() {
    return heapBytes() + splices.bytesIn(from, to);
  }

  /** The bytes that are not in long strings. */
  public int heapBytes() {
    return to - from;
  }

  public void writeTo(RopeSink sink) {
    if (splices.isEmpty()) {
      sink.write(array, from, to - from);
    } else {
      splices.writeTo(array, from, to, sink);
    }
  }

  @Override
  public int length() {
    return Math.toIntExact(totalBytes());
  }

  @Override
  public void copyTo(int start, byte[] target, int offset, int count) {
    Objects.checkFromIndexSize(start, count, totalBytes());
    writeTo(
        new RopeSink() {
          private final Slice part = new Slice();
          private long passed;

          @Override
          public void write(byte[] bytes, int partOffset, int length) {
            copy(part.set(bytes, partOffset, length));
          }

          @Override
          public void write(SharedString string) {
            copy(string);
          }

          private void copy(Bytes bytes) {
            long first = Math.max(start, passed);
            int wanted = (int) (Math.min((long) start + count, passed + bytes.length()) - first);
            if (wanted > 0) {
              bytes.copyTo((int) (first - passed), target, (int) (offset + first - start), wanted);
            }
            passed += bytes.length();
          }
        });
  }
}
