package io.baton.net;

import io.baton.net.IoThreads.IoThread;
import io.baton.runtime.Link;
import io.netty.buffer.ByteBuf;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/**
 * Joins the <i>far</i> link that an I/O thread has on a socket with the <i>near</i> link that the
 * listener's loop sees. It is the outlet of the near one, on that loop, and the listener of the far
 * one, on the I/O thread.
 *
 * <p>Each way, a window of bytes may be in flight. The near link counts those as sent, as it would
 * those in the kernel's buffers, so a reply needs no message back.
 */
final class Relay implements Outlet, Link.Listener {
  private static final long WINDOW_BYTES = 128 * 1024;

  private final IoThread thread;
  private final SocketLink far;
  private final SocketLink near;
  private final AtomicLong inboundBytes = new AtomicLong();
  private final AtomicBoolean awaitsRoom = new AtomicBoolean();

  /** What the kernel has taken. Only the I/O thread writes it. */
  private volatile long takenBytes;

  // On the listener's loop.
  private long handedBytes;
  private boolean leaving;

  // On the I/O thread.
  private long queuedBytes;
  private boolean readingWanted = true;
  private boolean surrendering;

  private Relay(IoThread thread, SocketLink far) {
    this.thread = thread;
    this.far = far;
    this.near = SocketLink.relayed(thread.home(), far, this);
  }

  /** On the I/O thread. */
  static Link.Listener open(
      IoThread thread, SocketLink far, Function<Link, Link.Listener> acceptor) {
    var relay = new Relay(thread, far);
    thread.inbound().post(() -> relay.near.offerTo(acceptor));
    return relay;
  }

  @Override
  public boolean takesMore() {
    if (!hasRoom()) {
      // Asked again, since the I/O thread may have made room before it could see this.
      awaitsRoom.set(true);
    }
    return hasRoom();
  }

  @Override
  public void send(ByteBuf chunk) {
    handedBytes += chunk.readableBytes();
    thread.totals().writes++;
    thread.outbound().post(() -> write(chunk));
  }

  @Override
  public long heldBytes() {
    return 0;
  }

  @Override
  public void setReading(boolean reading) {
    thread
        .outbound()
        .post(
            () -> {
              readingWanted = reading;
              reviewReading();
            });
  }

  @Override
  public void close(boolean sendsRest) {
    thread.outbound().post(sendsRest ? far::close : far::abort);
  }

  /** Gives the socket to the near link, once all that is in flight has left. */
  void leave() {
    if (!leaving) {
      leaving = true;
      thread
          .outbound()
          .post(
              () -> {
                surrendering = true;
                drained();
              });
    }
  }

  @Override
  public void received(byte[] bytes, int offset, int length) {
    byte[] copy = Arrays.copyOfRange(bytes, offset, offset + length);
    if (inboundBytes.addAndGet(length) > WINDOW_BYTES) {
      reviewReading();
    }
    thread.inbound().post(() -> deliver(copy));
  }

  @Override
  public void drained() {
    takenBytes = queuedBytes - far.unsentBytes();
    if (surrendering && far.unsentBytes() == 0) {
      far.surrender(channel -> thread.inbound().post(() -> near.adopt(channel)));
    } else if (awaitsRoom.get() && far.unsentBytes() == 0 && awaitsRoom.getAndSet(false)) {
      thread.inbound().post(near::resumeSending);
    }
  }

  @Override
  public boolean inputEnded() {
    thread.inbound().post(near::endInput);
    return true;
  }

  @Override
  public void closed(String reason) {
    thread.inbound().post(() -> near.fail(reason));
  }

  private boolean hasRoom() {
    return !leaving && handedBytes - takenBytes < WINDOW_BYTES;
  }

  private void deliver(byte[] bytes) {
    thread.totals().reads++;
    near.guard(() -> near.deliver(bytes, bytes.length));
    if (inboundBytes.getAndAdd(-bytes.length) > WINDOW_BYTES) {
      thread.outbound().post(this::reviewReading);
    }
  }

  private void write(ByteBuf chunk) {
    queuedBytes += chunk.readableBytes();
    far.write(chunk);
    far.flush();
    drained();
  }

  private void reviewReading() {
    far.setReading(readingWanted && inboundBytes.get() <= WINDOW_BYTES);
  }
}
