package io.baton.net;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.unix.Socket;
import io.netty.channel.unix.UnixChannel;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Sends on a channel, which is given a chunk only when the kernel has taken the one before. */
final class ChannelOutlet implements Outlet {
  private final Channel channel;

  /** The channel's socket, if bytes may go to it as they are. */
  private final @Nullable Socket plain;

  /** The chunk of which the kernel has taken only a part. */
  private @Nullable ByteBuf stalled;

  ChannelOutlet(Channel channel) {
    this.channel = channel;
    boolean encrypted = channel.pipeline().get(SslHandler.class) != null;
    this.plain =
        !encrypted && channel instanceof UnixChannel unix && unix.fd() instanceof Socket fd
            ? fd
            : null;
  }

  Channel channel() {
    return channel;
  }

  @Override
  public boolean takesMore() {
    boolean free = channel.isActive() && channel.isWritable();
    if (free) {
      releaseStalled();
    }
    return free;
  }

  @Override
  public void send(ByteBuf chunk) throws IOException {
    try {
      if (plain != null && chunk.hasMemoryAddress()) {
        // Spares most replies the channel's own queue and events.
        chunk.skipBytes(
            plain.sendAddress(chunk.memoryAddress(), chunk.readerIndex(), chunk.writerIndex()));
      }
      if (chunk.isReadable()) {
        // Retained first: TLS releases a chunk once it is encrypted, even if the kernel took
        // nothing.
        var _ = channel.writeAndFlush(chunk.retain(), channel.voidPromise());
        stalled = channel.isActive() && !channel.isWritable() ? chunk.retain() : null;
      }
    } finally {
      chunk.release();
    }
  }

  @Override
  public long heldBytes() {
    return stalled == null ? 0 : stalled.readableBytes();
  }

  @Override
  public void setReading(boolean reading) {
    channel.config().setAutoRead(reading);
  }

  @Override
  public void close(boolean sendsRest) {
    releaseStalled();
    var _ = channel.close();
  }

  private void releaseStalled() {
    if (stalled != null) {
      stalled.release();
      stalled = null;
    }
  }
}
