package io.baton.store.memory;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_CHAR_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.baton.store.bytes.ArrayBytes;
import io.baton.store.bytes.Bytes;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Unchecked access to native memory by address. */
@Internal
public final class Memory {
  /** The address of nothing. */
  public static final long NULL = 0;

  /** A constant that spans everything and never closes, so the compiler drops its checks. */
  private static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

  private static final VarHandle ARRAY_WORD =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  // A constant handle is far less for the compiler to inline than a segment's own get and set.
  private static final VarHandle BYTES = JAVA_BYTE.varHandle();
  private static final VarHandle SHORTS = JAVA_CHAR_UNALIGNED.varHandle();
  private static final VarHandle INTS = JAVA_INT_UNALIGNED.varHandle();
  private static final VarHandle WORDS =
      JAVA_LONG_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN).varHandle();

  private Memory() {}

  public static byte getByte(long address) {
    return (byte) BYTES.get(ALL, address);
  }

  public static void putByte(long address, byte value) {
    BYTES.set(ALL, address, value);
  }

  public static int getUnsignedShort(long address) {
    return (char) SHORTS.get(ALL, address);
  }

  public static void putShort(long address, int value) {
    SHORTS.set(ALL, address, (char) value);
  }

  /** A little-endian number of 1 to 8 bytes. */
  public static long getSigned(long address, int width) {
    long value = getByte(address + width - 1);
    for (int i = width - 2; i >= 0; i--) {
      value = value << Byte.SIZE | (getByte(address + i) & 0xff);
    }
    return value;
  }

  public static int getInt(long address) {
    return (int) INTS.get(ALL, address);
  }

  public static void putInt(long address, int value) {
    INTS.set(ALL, address, value);
  }

  public static long getLong(long address) {
    return (long) WORDS.get(ALL, address);
  }

  public static void putLong(long address, long value) {
    WORDS.set(ALL, address, value);
  }

  public static void addLong(long address, long change) {
    putLong(address, getLong(address) + change);
  }

  /** Eight bytes of an array, in the order in which {@link #getLong} reads them. */
  public static long wordOf(byte[] array, int offset) {
    return (long) ARRAY_WORD.get(array, offset);
  }

  public static void zero(long address, long count) {
    ALL.asSlice(address, count).fill((byte) 0);
  }

  public static void copy(long source, long target, long count) {
    MemorySegment.copy(ALL, source, ALL, target, count);
  }

  public static void read(long address, byte[] target, int offset, int count) {
    MemorySegment.copy(ALL, JAVA_BYTE, address, target, offset, count);
  }

  /** A view, which is valid as long as the memory is. */
  public static ByteBuffer view(long address, int count) {
    return ALL.asSlice(address, count).asByteBuffer();
  }

  public static void write(long address, Bytes source, int from, int count) {
    if (source instanceof ArrayBytes bytes) {
      MemorySegment.copy(bytes.array(), bytes.offset() + from, ALL, JAVA_BYTE, address, count);
    } else if (source instanceof NativeBytes bytes) {
      copy(bytes.address() + from, address, count);
    } else {
      byte[] part = new byte[Math.min(count, SizeClasses.LARGEST)];
      for (int done = 0; done < count; done += part.length) {
        int length = Math.min(count - done, part.length);
        source.copyTo(from + done, part, 0, length);
        MemorySegment.copy(part, 0, ALL, JAVA_BYTE, address + done, length);
      }
    }
  }

  public static boolean matches(long address, ArrayBytes bytes) {
    byte[] array = bytes.array();
    int offset = bytes.offset();
    int length = bytes.length();
    if (length < Long.BYTES) {
      int same = 0;
      while (same < length && getByte(address + same) == array[offset + same]) {
        same++;
      }
      return same == length;
    }
    // The last word may overlap the one before it.
    int last = length - Long.BYTES;
    for (int at = 0; at < last; at += Long.BYTES) {
      if (getLong(address + at) != wordOf(array, offset + at)) {
        return false;
      }
    }
    return getLong(address + last) == wordOf(array, offset + last);
  }

  /** Compares byte by byte, without signs. */
  public static int compare(long address, int length, ArrayBytes bytes) {
    byte[] array = bytes.array();
    int offset = bytes.offset();
    int common = Math.min(length, bytes.length());
    int at = 0;
    while (at + Long.BYTES <= common && getLong(address + at) == wordOf(array, offset + at)) {
      at += Long.BYTES;
    }
    while (at < common && getByte(address + at) == array[offset + at]) {
      at++;
    }
    return at < common
        ? Byte.compareUnsigned(getByte(address + at), array[offset + at])
        : length - bytes.length();
  }
}
