package io.baton.net;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.buffer.Unpooled;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import java.util.ArrayDeque;

/**
 * A link's unsent bytes, in pooled direct chunks and in streams that are yet to be read. The outlet
 * is given one chunk at a time, so that small writes to a slow peer pack together here instead of
 * each holding a buffer of its own.
 */
final class SendQueue {
  private static final int CHUNK_BYTES = 128 * 1024;

  /** After a larger write more tend to follow, and growing a chunk would copy it. */
  private static final int SMALL_BYTES = 8 * 1024;

  /** After this much of streams, a peer that keeps up leaves the others their turn. */
  private static final int STEP_BYTES = 1024 * 1024;

  private final ArrayDeque<ByteBuf> chunks = new ArrayDeque<>(2);

  /** In order. Each has an empty buffer in its place among the chunks. */
  private final ArrayDeque<Unread> streams = new ArrayDeque<>(0);

  private long queuedBytes;
  private long unreadBytes;

  void add(byte[] bytes, int offset, int length) {
    for (int done = 0; done < length; ) {
      ByteBuf last = chunkFor(length);
      int count = Math.min(length - done, last.maxWritableBytes());
      last.writeBytes(bytes, offset + done, count);
      queuedBytes += count;
      done += count;
    }
  }

  void add(ByteBuffer bytes) {
    for (int end = bytes.limit(); bytes.position() < end; ) {
      ByteBuf last = chunkFor(end - bytes.position());
      int count = Math.min(end - bytes.position(), last.maxWritableBytes());
      last.writeBytes(bytes.limit(bytes.position() + count));
      queuedBytes += count;
    }
  }

  /** Takes over a chunk of another queue. */
  void add(ByteBuf chunk) {
    chunks.addLast(chunk);
    queuedBytes += chunk.readableBytes();
  }

  void add(ReadableByteChannel content, int length) {
    streams.addLast(new Unread(content, length));
    chunks.addLast(Unpooled.EMPTY_BUFFER);
    queuedBytes += length;
    unreadBytes += length;
  }

  /** Sends until the outlet takes no more, or for one step. Returns whether everything has gone. */
  boolean sendTo(Outlet outlet) throws IOException {
    int streamedBytes = 0;
    while (outlet.takesMore() && streamedBytes < STEP_BYTES) {
      ByteBuf chunk = chunks.pollFirst();
      if (chunk == null) {
        return true;
      }
      if (!chunk.isReadable()) {
        chunk = readStream();
        streamedBytes += chunk.readableBytes();
      }
      queuedBytes -= chunk.readableBytes();
      outlet.send(chunk);
    }
    return false;
  }

  long size() {
    return queuedBytes;
  }

  long unreadBytes() {
    return unreadBytes;
  }

  void clear() {
    chunks.forEach(ByteBuf::release);
    chunks.clear();
    streams.forEach(stream -> close(stream.content));
    streams.clear();
    queuedBytes = 0;
    unreadBytes = 0;
  }

  static void close(ReadableByteChannel content) {
    try {
      content.close();
    } catch (IOException _) {
      // Nothing more is wanted from it.
    }
  }

  /** The last chunk, or a new one if that is full. */
  private ByteBuf chunkFor(int length) {
    ByteBuf last = chunks.peekLast();
    if (last == null || last.maxWritableBytes() == 0) {
      boolean small = length < SMALL_BYTES && (last == null || !last.isReadable());
      last = PooledByteBufAllocator.DEFAULT.directBuffer(small ? length : CHUNK_BYTES, CHUNK_BYTES);
      chunks.addLast(last);
    } else if (last.writableBytes() < length && length >= SMALL_BYTES) {
      last.capacity(CHUNK_BYTES);
    }
    return last;
  }

  private ByteBuf readStream() throws IOException {
    Unread stream = streams.getFirst();
    int count = Math.min(stream.bytes, CHUNK_BYTES);
    ByteBuf chunk = PooledByteBufAllocator.DEFAULT.directBuffer(count, count);
    try {
      for (ByteBuffer room = chunk.nioBuffer(0, count); room.hasRemaining(); ) {
        if (stream.content.read(room) < 0) {
          throw new EOFException("a stream is shorter than it said");
        }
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
    return chunk.writerIndex(count);
  }

  private static final class Unread {
    final ReadableByteChannel content;
    int bytes;

    Unread(ReadableByteChannel content, int bytes) {
      this.content = content;
      this.bytes = bytes;
    }
  }
}
