package io.baton.store.shared;

import io.baton.store.bytes.ByteSink;
import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Slice;
import io.baton.store.memory.Internal;
import io.baton.store.memory.StoreFullException;
import java.util.ArrayList;
import java.util.List;

/**
 * Bytes that wait to be passed on, however many they become. It shares long strings, and moves
 * other bytes to pages once they are many, so little of it is ever on the heap.
 */
public final class Spool implements RopeSink {
  private static final int MAX_HEAP_BYTES = 512 * 1024;

  private final SharedPages pages;
  private final boolean mayRefuse;
  private final List<Bytes> parts = new ArrayList<>(0);
  private ByteSink tail = new ByteSink();
  private final Slice part = new Slice();
  private long bytes;

  @Internal
  public Spool(SharedPages pages, boolean mayRefuse) {
    this.mayRefuse = mayRefuse;
    this.pages = pages;
  }

  public long bytes() {
    return bytes;
  }

  @Override
  public void write(byte[] source, int offset, int length) {
    if (tail.size() + (long) length > MAX_HEAP_BYTES) {
      spillTail();
    }
    if (length > MAX_HEAP_BYTES) {
      spill(part.set(source, offset, length));
    } else {
      tail.put(source, offset, length);
    }
    bytes += length;
  }

  @Override
  public void write(SharedString string) {
    spillTail();
    parts.add(string.share());
    bytes += string.length();
  }

  public void writeTo(RopeSink sink) {
    for (int i = 0; i < parts.size(); i++) {
      Bytes next = parts.get(i);
      if (next instanceof SharedString string) {
        sink.write(string);
      } else {
        RopeSink.copy(next, next.length(), sink);
      }
    }
    if (tail.size() > 0) {
      sink.write(tail.array(), 0, tail.size());
    }
  }

  /** For a spool that is to wait among many others. */
  public void moveOffHeap() {
    spillTail();
    tail = new ByteSink();
  }

  public void clear() {
    for (int i = 0; i < parts.size(); i++) {
      if (parts.get(i) instanceof SharedString string) {
        string.release();
      }
    }
    parts.clear();
    tail.clear();
    bytes = 0;
  }

  private void spillTail() {
    if (tail.size() > 0) {
      spill(part.set(tail.array(), 0, tail.size()));
      tail.clear();
    }
  }

  /** The copy is borrowed, since no eviction can free it. */
  private void spill(Slice source) {
    SharedString copy = SharedString.toFill(pages, source.length());
    try {
      copy.fill(source, 0, source.length());
      parts.add(copy.share());
    } catch (StoreFullException e) {
      if (mayRefuse) {
        throw e;
      }
      parts.add(Slice.of(source.toArray()));
    } finally {
      copy.release();
      part.set(Slice.EMPTY.array(), 0, 0);
    }
  }
}
