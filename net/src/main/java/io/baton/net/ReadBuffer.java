package io.baton.net;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.DefaultMaxMessagesRecvByteBufAllocator;

/**
 * The one buffer into which all of a loop's links read. A link gets one read in a turn, so a busy
 * peer cannot keep the others waiting, and an idle link holds no memory.
 */
final class ReadBuffer extends DefaultMaxMessagesRecvByteBufAllocator {
  private static final int CAPACITY = 256 * 1024;

  private final ByteBuf direct = Unpooled.directBuffer(CAPACITY, CAPACITY);
  private final byte[] heap = new byte[CAPACITY];

  ReadBuffer() {
    super(1);
  }

  @Override
  public ExtendedHandle newHandle() {
    return new MaxMessageHandle() {
      @Override
      public ByteBuf allocate(ByteBufAllocator allocator) {
        return direct.clear().retain();
      }

      @Override
      public int guess() {
        return CAPACITY;
      }
    };
  }

  /** Moves what was read to the start of an array that is valid until the next read. */
  byte[] take(ByteBuf read) {
    read.readBytes(heap, 0, read.readableBytes()).release();
    return heap;
  }

  void free() {
    direct.release();
  }
}
