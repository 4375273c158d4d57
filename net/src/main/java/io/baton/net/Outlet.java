package io.baton.net;

import io.netty.buffer.ByteBuf;
import java.io.IOException;

/** Where a link's bytes go: to its socket, or to the I/O thread that has the socket. */
sealed interface Outlet permits ChannelOutlet, Relay {
  /** After it has said no, it tells the link when that has changed. */
  boolean takesMore();

  /** Takes a chunk over, even if it fails. */
  void send(ByteBuf chunk) throws IOException;

  /** What it has been given, and counts as unsent. */
  long heldBytes();

  void setReading(boolean reading);

  /** With {@code sendsRest}, what it has been given still leaves. */
  void close(boolean sendsRest);
}
