package io.baton.store.shared;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The long strings that belong between the bytes of an array, each before the byte at its position.
 * It holds them until they are removed. A range of positions includes both its ends.
 */
public final class Splices {
  /** Never added to. */
  public static final Splices NONE = new Splices();

  private final List<Splice> splices = new ArrayList<>(0);

  private final IntPredicate positions = this::hasOneAt;

  /** How far the array's bytes have moved towards its start. */
  private long shift;

  private long bytes;

  private record Splice(long position, SharedString string) {}

  public boolean isEmpty() {
    return splices.isEmpty();
  }

  /** The length of all the strings. */
  public long bytes() {
    return bytes;
  }

  /** Takes over a string that belongs after all the others. */
  public void add(int position, SharedString string) {
    splices.add(new Splice(position + shift, string));
    bytes += string.length();
  }

  public @Nullable SharedString at(int position) {
    int index = indexFrom(position);
    return index < splices.size() && position(index) == position ? string(index) : null;
  }

  public boolean hasAnyIn(int from, int to) {
    int index = indexFrom(from);
    return index < splices.size() && position(index) <= to;
  }

  /** For a parser, which is told where the arguments are that it will not find in the array. */
  public IntPredicate positions() {
    return positions;
  }

  public long bytesIn(int from, int to) {
    long sum = 0;
    for (int index = indexFrom(from); index < splices.size() && position(index) <= to; index++) {
      sum += string(index).length();
    }
    return sum;
  }

  /** Says that the array's bytes have moved this far towards its start. */
  public void shift(int distance) {
    shift += distance;
  }

  public void removeBefore(int position) {
    remove(0, indexFrom(position));
  }

  public void removeAfter(int position) {
    remove(indexFrom(position + 1), splices.size());
  }

  public void clear() {
    remove(0, splices.size());
  }

  /** Passes on a range of the array, with the strings in their places. */
  void writeTo(byte[] array, int from, int to, RopeSink sink) {
    int at = from;
    for (int index = indexFrom(from); index < splices.size() && position(index) <= to; index++) {
      if (position(index) > at) {
        sink.write(array, at, position(index) - at);
        at = position(index);
      }
      sink.write(string(index));
    }
    if (to > at) {
      sink.write(array, at, to - at);
    }
  }

  private boolean hasOneAt(int position) {
    return at(position) != null;
  }

  private void remove(int from, int to) {
    if (from < to) {
      List<Splice> removed = splices.subList(from, to);
      for (Splice splice : removed) {
        bytes -= splice.string.length();
        splice.string.release();
      }
      removed.clear();
    }
  }

  /** The index of the first string at or after a position. */
  private int indexFrom(int position) {
    int low = 0;
    int high = splices.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (position(middle) < position) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private int position(int index) {
    return (int) (splices.get(index).position - shift);
  }

  private SharedString string(int index) {
    return splices.get(index).string;
  }
}
