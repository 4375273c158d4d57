package io.baton.net;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.unix.Socket;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * A link's unsent bytes, in pooled direct chunks and in streams that are yet to be read. The
 * channel is given one chunk at a time, so that small writes to a slow peer pack together here
 * instead of each holding a buffer of its own.
 */
final class SendQueue {
  private static final int CHUNK_BYTES = 128 * 1024;

  /** After a larger write more tend to follow, and growing a chunk would copy it. */
  private static final int SMALL_BYTES = 16 * 1024;

  /** After this much of streams, a peer that keeps up leaves the others their turn. */
  private static final int STEP_BYTES = 1024 * 1024;

  private final ArrayDeque<ByteBuf> chunks = new ArrayDeque<>(2);

  /** In order. Each has an empty buffer in its place among the chunks. */
  private final ArrayDeque<Unread> streams = new ArrayDeque<>(0);

  private long queuedBytes;
  private long unreadBytes;

  /** The chunk of which the kernel has taken only a part. */
  private @Nullable ByteBuf stalled;

  void add(byte[] bytes, int offset, int length) {
    for (int done = 0; done < length; ) {
      ByteBuf last = chunks.peekLast();
      if (last == null || last.maxWritableBytes() == 0) {
        boolean small = length < SMALL_BYTES && (last == null || !last.isReadable());
        last =
            PooledByteBufAllocator.DEFAULT.directBuffer(small ? length : CHUNK_BYTES, CHUNK_BYTES);
        chunks.addLast(last);
      }
      int count = Math.min(length - done, last.maxWritableBytes());
      last.writeBytes(bytes, offset + done, count);
      queuedBytes += count;
      done += count;
    }
  }

  void add(InputStream content, int length) {
    streams.addLast(new Unread(content, length));
    chunks.addLast(Unpooled.EMPTY_BUFFER);
    queuedBytes += length;
    unreadBytes += length;
  }

  /**
   * Sends until the kernel takes no more, or for one step. Returns whether everything has gone.
   *
   * @param plain the channel's socket, if bytes may go to it as they are
   */
  boolean sendTo(Channel channel, @Nullable Socket plain, byte[] scratch) throws IOException {
    int streamedBytes = 0;
    while (channel.isActive() && channel.isWritable() && streamedBytes < STEP_BYTES) {
      releaseStalled();
      ByteBuf chunk = chunks.pollFirst();
      if (chunk == null) {
        return true;
      }
      if (!chunk.isReadable()) {
        chunk = readStream(scratch);
        streamedBytes += chunk.readableBytes();
      }
      queuedBytes -= chunk.readableBytes();
      if (plain != null && sendDirectly(plain, chunk)) {
        continue;
      }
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

  long unreadBytes() {
    return unreadBytes;
  }

  void clear() {
    releaseStalled();
    chunks.forEach(ByteBuf::release);
    chunks.clear();
    streams.forEach(stream -> close(stream.content));
    streams.clear();
    queuedBytes = 0;
    unreadBytes = 0;
  }

  static void close(InputStream content) {
    try {
      content.close();
    } catch (IOException _) {
      // Nothing more is wanted from it.
    }
  }

  /** Spares a reply the channel's own queue and events. Releases the chunk unless some is left. */
  private static boolean sendDirectly(Socket socket, ByteBuf chunk) throws IOException {
    boolean sent = true;
    try {
      int count =
          chunk.hasMemoryAddress()
              ? socket.sendAddress(chunk.memoryAddress(), chunk.readerIndex(), chunk.writerIndex())
              : 0;
      sent = !chunk.skipBytes(count).isReadable();
      return sent;
    } finally {
      if (sent) {
        chunk.release();
      }
    }
  }

  private ByteBuf readStream(byte[] scratch) throws IOException {
    Unread stream = streams.getFirst();
    int count = Math.min(stream.bytes, CHUNK_BYTES);
    ByteBuf chunk = PooledByteBufAllocator.DEFAULT.directBuffer(count, count);
    try {
      while (chunk.isWritable()) {
        int read = stream.content.read(scratch, 0, Math.min(chunk.writableBytes(), scratch.length));
        if (read < 0) {
          throw new EOFException("a stream is shorter than it said");
        }
        chunk.writeBytes(scratch, 0, read);
      }
    } catch (IOException e) {
      chunk.release();
      throw e;
    }
    stream.bytes -= count;
    unreadBytes -= count;
    if (stream.bytes > 0) {
      chunks.addFirst(Unpooled.EMPTY_BUFFER);
    } else {
      close(streams.removeFirst().content);
    }
    return chunk;
  }

  private void releaseStalled() {
    if (stalled != null) {
      stalled.release();
      stalled = null;
    }
  }

  private static final class Unread {
    final InputStream content;
    int bytes;

    Unread(InputStream content, int bytes) {
      this.content = content;
      this.bytes = bytes;
    }
  }
}
