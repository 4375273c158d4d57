package io.baton.store.scratch;

import io.baton.store.Store;
import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Slice;
import io.baton.store.memory.LongStack;
import io.baton.store.memory.Memory;
import io.baton.store.memory.SizeClasses;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.ObjIntConsumer;

/** Bytes that grow at their end. An append that fails adds nothing. */
public final class ScratchBytes implements AutoCloseable {
  /** A whole number of words, so that no word lies in two pages. */
  private static final int PAGE_BYTES = SizeClasses.LARGEST & -Long.BYTES;

  private static final byte[] NOTHING = {};

  private static final int FIRST_BYTES = 512;

  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final Store store;
  private final Slice appended = new Slice();

  /** Page 0, or as much of it as is needed, in whole words. */
  private byte[] head = NOTHING;

  /** The addresses of page 1 and those after it. */
  private final LongStack pages = new LongStack();

  private long size;

  public ScratchBytes(Store store) {
    this.store = store;
  }

  public long size() {
    return size;
  }

  /** The part of its memory that is in the store. */
  public long storeBytes() {
    return (long) pages.size() * PAGE_BYTES;
  }

  public void append(byte[] bytes, int offset, int length) {
    append(appended.set(bytes, offset, length));
    appended.set(NOTHING, 0, 0);
  }

  public void append(Bytes bytes) {
    int length = bytes.length();
    reserve(size + length);
    for (int done = 0; done < length; ) {
      int part = Math.min(length - done, leftInPage(size));
      if (size < PAGE_BYTES) {
        bytes.copyTo(done, head, (int) size, part);
      } else {
        Memory.write(addressOf(size), bytes, done, part);
      }
      done += part;
      size += part;
    }
  }

  public byte byteAt(long position) {
    Objects.checkIndex(position, size);
    return position < PAGE_BYTES ? head[(int) position] : Memory.getByte(addressOf(position));
  }

  public void copyTo(long position, byte[] target, int offset, int count) {
    Objects.checkFromIndexSize(position, count, size);
    for (int done = 0; done < count; ) {
      long at = position + done;
      int part = Math.min(count - done, leftInPage(at));
      if (at < PAGE_BYTES) {
        System.arraycopy(head, (int) at, target, offset + done, part);
      } else {
        Memory.read(addressOf(at), target, offset + done, part);
      }
      done += part;
    }
  }

  /** Hands all the bytes to a sink, as the first so many of one array after another. */
  public void writeTo(ObjIntConsumer<byte[]> sink) {
    sink.accept(head, (int) Math.min(size, PAGE_BYTES));
    if (size > PAGE_BYTES) {
      byte[] page = new byte[PAGE_BYTES];
      for (long at = PAGE_BYTES; at < size; at += PAGE_BYTES) {
        int length = (int) Math.min(size - at, PAGE_BYTES);
        copyTo(at, page, 0, length);
        sink.accept(page, length);
      }
    }
  }

  /** A view of some of the bytes. */
  public Bytes part(long position, int length) {
    return new Bytes() {
      @Override
      public int length() {
        return length;
      }

      @Override
      public void copyTo(int from, byte[] target, int offset, int count) {
        Objects.checkFromIndexSize(from, count, length);
        ScratchBytes.this.copyTo(position + from, target, offset, count);
      }
    };
  }

  /** Gives its blocks back. It is then empty, and may be used again. */
  @Override
  public void close() {
    while (!pages.isEmpty()) {
      store.allocator().free(pages.pop(), PAGE_BYTES);
    }
    size = 0;
  }

  /** Appends zeros up to a whole number of words. */
  void pad() {
    int filled = (int) size & (Long.BYTES - 1);
    if (filled > 0) {
      long last = size - filled;
      size = last + Long.BYTES;
      setWord(last, wordAt(last) & ((1L << (filled * Byte.SIZE)) - 1));
    }
  }

  /** The size must be a whole number of words. */
  void appendWord(long word) {
    reserve(size + Long.BYTES);
    size += Long.BYTES;
    setWord(size - Long.BYTES, word);
  }

  /** The eight bytes at a multiple of eight, the first of them lowest. */
  long wordAt(long position) {
    Objects.checkIndex(position, size);
    return position < PAGE_BYTES
        ? (long) WORDS.get(head, (int) position)
        : Memory.getLong(addressOf(position));
  }

  void setWord(long position, long word) {
    Objects.checkIndex(position, size);
    if (position < PAGE_BYTES) {
      WORDS.set(head, (int) position, word);
    } else {
      Memory.putLong(addressOf(position), word);
    }
  }

  private void reserve(long bytes) {
    if (bytes > head.length && head.length < PAGE_BYTES) {
      head = Arrays.copyOf(head, Math.clamp(2 * bytes, FIRST_BYTES, PAGE_BYTES) & -Long.BYTES);
    }
    while (bytes > PAGE_BYTES + storeBytes()) {
      pages.push(store.allocator().allocate(PAGE_BYTES));
    }
  }

  private long addressOf(long position) {
    return pages.get((int) (position / PAGE_BYTES) - 1) + position % PAGE_BYTES;
  }

  private static int leftInPage(long position) {
    return PAGE_BYTES - (int) (position % PAGE_BYTES);
  }
}
