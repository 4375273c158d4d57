package io.baton.store.stream;

import io.baton.store.bytes.RecordWriter;

/** The ID of a stream's entry. Both parts are unsigned. */
public record StreamId(long millis, long sequence) implements Comparable<StreamId> {
  public static final StreamId ZERO = new StreamId(0, 0);
  public static final StreamId MAX = new StreamId(-1, -1);

  @Override
  public int compareTo(StreamId other) {
    return millis != other.millis
        ? Long.compareUnsigned(millis, other.millis)
        : Long.compareUnsigned(sequence, other.sequence);
  }

  public boolean isAfter(StreamId other) {
    return compareTo(other) > 0;
  }

  public StreamId max(StreamId other) {
    return isAfter(other) ? this : other;
  }

  /** The least ID above this one, which must not be {@link #MAX}. */
  public StreamId next() {
    return new StreamId(sequence == -1 ? millis + 1 : millis, sequence + 1);
  }

  /** The greatest ID below this one, which must not be {@link #ZERO}. */
  public StreamId previous() {
    return new StreamId(sequence == 0 ? millis - 1 : millis, sequence - 1);
  }

  RecordWriter appendTo(RecordWriter record) {
    return record.number(millis).number(sequence);
  }

  @Override
  public String toString() {
    return Long.toUnsignedString(millis) + "-" + Long.toUnsignedString(sequence);
  }
}
