package io.baton.net;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.Channel;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * A link's unsent bytes, in pooled direct chunks. The channel is given one chunk at a time, so that
 * small writes to a slow peer pack together here instead of each holding a buffer of its own.
 */
final class SendQueue {
  private static final int CHUNK_BYTES = 128 * 1024;

  /** After a larger write more tend to follow, and growing a chunk would copy it. */
  private static final int SMALL_BYTES = 16 * 1024;

  private final ArrayDeque<ByteBuf> chunks = new ArrayDeque<>(2);
  private long queuedBytes;

  /** The chunk of which the kernel has taken only a part. */
  private @Nullable ByteBuf stalled;

  void add(byte[] bytes, int offset, int length) {
    for (int done = 0; done < length; ) {
      ByteBuf last = chunks.peekLast();
      if (last == null || last.maxWritableBytes() == 0) {
        int capacity = last == null && length < SMALL_BYTES ? length : CHUNK_BYTES;
        last = PooledByteBufAllocator.DEFAULT.directBuffer(capacity, CHUNK_BYTES);
        chunks.addLast(last);
      }
      int count = Math.min(length - done, last.maxWritableBytes());
      last.writeBytes(bytes, offset + done, count);
      queuedBytes += count;
      done += count;
    }
  }

  /** Sends until the kernel takes no more. Returns whether everything has gone. */
  boolean sendTo(Channel channel) {
    while (channel.isActive() && channel.isWritable()) {
      releaseStalled();
      ByteBuf chunk = chunks.pollFirst();
      if (chunk == null) {
        return true;
      }
      queuedBytes -= chunk.readableBytes();
      // Retained first: TLS releases a chunk once it is encrypted, even if the kernel took nothing.
      var _ = channel.writeAndFlush(chunk.retain(), channel.voidPromise());
      if (channel.isActive() && !channel.isWritable()) {
        stalled = chunk;
      } else {
        chunk.release();
      }
    }
    return false;
  }

  long size() {
    return queuedBytes + (stalled == null ? 0 : stalled.readableBytes());
  }

  void clear() {
    releaseStalled();
    chunks.forEach(ByteBuf::release);
    chunks.clear();
    queuedBytes = 0;
  }

  private void releaseStalled() {
    if (stalled != null) {
      stalled.release();
      stalled = null;
    }
  }
}
