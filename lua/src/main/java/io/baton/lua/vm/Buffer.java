package io.baton.lua.vm;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Builds a string, and charges for it as it grows. A long one is kept in parts and joined once,
 * since an array that doubles would take three times its content.
 */
public final class Buffer {
  private static final int PART_BYTES = 64 * 1024;

  private final Heap heap;
  private final StringBuilder tail = new StringBuilder();

  /** What comes before the tail, or null while that is all. */
  private @Nullable List<String> parts;

  private int length;

  public Buffer(Heap heap) {
    this.heap = heap;
  }

  public int length() {
    return length;
  }

  /** Appends the lowest eight bits. */
  public void addByte(long bits) {
    reserve(1);
    tail.append((char) (bits & 0xff));
  }

  public void add(String part) {
    reserve(part.length());
    append(part);
  }

  public void add(String source, int from, int to) {
    reserve(to - from);
    if (to - from < PART_BYTES) {
      tail.append(source, from, to);
    } else {
      append(source.substring(from, to));
    }
  }

  public void repeat(String part, int times) {
    if (times > 0) {
      reserve((long) part.length() * times);
      append(part.repeat(times));
    }
  }

  public Str finish() {
    heap.charge(Str.OVERHEAD_BYTES);
    if (parts == null) {
      return new Str(tail.toString());
    }
    List<String> all = endTail();
    if (all.size() == 1) {
      return new Str(all.getFirst());
    }
    heap.checkRoomForCopy(length);
    return new Str(String.join("", all));
  }

  private void append(String part) {
    if (part.length() < PART_BYTES) {
      tail.append(part);
    } else {
      endTail().add(part);
    }
  }

  private void reserve(long bytes) {
    heap.checkFits(length + bytes);
    heap.charge(bytes);
    length += (int) bytes;
    if (tail.length() >= PART_BYTES) {
      endTail();
    }
  }

  private List<String> endTail() {
    if (parts == null) {
      parts = new ArrayList<>();
    }
    if (!tail.isEmpty()) {
      parts.add(tail.toString());
      tail.setLength(0);
    }
    return parts;
  }
}
