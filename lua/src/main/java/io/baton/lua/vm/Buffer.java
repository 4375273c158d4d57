package io.baton.lua.vm;

/** Builds a string, and charges for it as it grows. */
public final class Buffer {
  private final Heap heap;
  private final StringBuilder text = new StringBuilder();

  public Buffer(Heap heap) {
    this.heap = heap;
  }

  public int length() {
    return text.length();
  }

  /** Appends the lowest eight bits. */
  public void addByte(long bits) {
    reserve(1);
    text.append((char) (bits & 0xff));
  }

  public void add(String part) {
    reserve(part.length());
    text.append(part);
  }

  public void add(String source, int from, int to) {
    reserve(to - from);
    text.append(source, from, to);
  }

  public void repeat(String part, int times) {
    if (times > 0) {
      reserve((long) part.length() * times);
      text.repeat(part, times);
    }
  }

  public Str finish() {
    heap.charge(Str.OVERHEAD_BYTES);
    return new Str(text.toString());
  }

  private void reserve(long bytes) {
    heap.checkFits(text.length() + bytes);
    heap.charge(bytes);
  }
}
