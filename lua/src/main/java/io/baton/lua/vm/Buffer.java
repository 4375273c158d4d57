package io.baton.lua.vm;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Builds a string, and charges for it as it grows. A long one is kept in parts and joined once,
 * since an array that doubles would take three times its content.
 */
public final class Buffer {
  private static final int FIRST_BYTES = 64;
  private static final int PART_BYTES = 64 * 1024;

  private final Heap heap;
  private byte[] tail = new byte[FIRST_BYTES];
  private int tailBytes;

  /** How much of the tail has been charged for. The rest is, when the array is full. */
  private int chargedBytes;

  /** What comes before the tail, or null while that is all. */
  private @Nullable List<String> parts;

  private int partsBytes;

  public Buffer(Heap heap) {
    this.heap = heap;
  }

  public int length() {
    return partsBytes + tailBytes;
  }

  /** Appends the lowest eight bits. */
  public void addByte(long bits) {
    if (tailBytes == tail.length) {
      makeRoom(1);
    }
    tail[tailBytes++] = (byte) bits;
  }

  public void add(String part) {
    add(part, 0, part.length());
  }

  @SuppressWarnings("deprecation") // Each character's low byte is just what is wanted.
  public void add(String source, int from, int to) {
    if (to - from >= PART_BYTES) {
      charge(to - from);
      addPart(source.substring(from, to));
      return;
    }
    if (to - from > tail.length - tailBytes) {
      makeRoom(to - from);
    }
    source.getBytes(from, to, tail, tailBytes);
    tailBytes += to - from;
  }

  public void repeat(String part, int times) {
    long bytes = (long) part.length() * times;
    if (bytes >= PART_BYTES) {
      charge(bytes);
      addPart(part.repeat(times));
    } else if (bytes > 0) {
      add(part.repeat(times));
    }
  }

  public Str finish() {
    charge(0);
    heap.charge(Str.OVERHEAD_BYTES);
    if (parts == null) {
      return new Str(tailText());
    }
    List<String> all = endTail();
    if (all.size() == 1) {
      return new Str(all.getFirst());
    }
    heap.checkRoomForCopy(length());
    return new Str(String.join("", all));
  }

  /** Charges for the tail so far, and for bytes that will not go there. */
  private void charge(long more) {
    heap.checkFits(length() + more);
    heap.charge(tailBytes - chargedBytes + more);
    chargedBytes = tailBytes;
  }

  private void makeRoom(int bytes) {
    charge(0);
    if (tailBytes + bytes > PART_BYTES) {
      endTail();
    }
    if (tailBytes + bytes > tail.length) {
      tail = Arrays.copyOf(tail, Math.min(2 * (tailBytes + bytes), PART_BYTES));
    }
  }

  private void addPart(String part) {
    endTail().add(part);
    partsBytes += part.length();
  }

  private List<String> endTail() {
    if (parts == null) {
      parts = new ArrayList<>();
    }
    if (tailBytes > 0) {
      parts.add(tailText());
      partsBytes += tailBytes;
      tailBytes = 0;
      chargedBytes = 0;
    }
    return parts;
  }

  private String tailText() {
    return new String(tail, 0, tailBytes, ISO_8859_1);
  }
}
