package io.baton.net;

import io.baton.runtime.CertifiedNames;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import io.baton.runtime.Scheduler;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.DuplexChannel;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * A link on a TCP or Unix socket. Netty reports failures and writability from inside the write that
 * caused them, so those events reach the listener through the scheduler.
 */
final class SocketLink extends ChannelInboundHandlerAdapter implements Link {
  private static final String CLOSED_BY_PEER = "closed by the peer";

  private enum State {
    OPEN,
    /** Takes no more writes, but still sends what is queued. */
    CLOSING,
    CLOSED
  }

  private final EventLoop loop;
  private final @Nullable SSLEngine engine;
  private final SendQueue unsent = new SendQueue();
  private State state = State.OPEN;
  private Endpoint remote;
  private @Nullable Endpoint local;
  private @Nullable Outlet outlet;
  private Scheduler.@Nullable Timer closeDeadline;
  private boolean flushIncomplete;
  private boolean stepScheduled;
  private boolean silenced;
  private boolean outputEnding;
  private boolean delayAllowed;

  /** Null until the acceptor has given one, and again once it is to hear nothing more. */
  private @Nullable Listener listener;

  private SocketLink(EventLoop loop, Endpoint remote, @Nullable SSLEngine engine) {
    this.engine = engine;
    this.loop = loop;
    this.remote = remote;
  }

  /** A link that waits for {@link #attach} or {@link #fail}. */
  static SocketLink dialling(
      EventLoop loop, Endpoint remote, @Nullable Tls tls, Listener listener) {
    var link = new SocketLink(loop, remote, tls == null ? null : tls.clientEngine(remote));
    link.listener = listener;
    loop.links().add(link);
    return link;
  }

  /** A link whose socket an I/O thread has. That thread makes it, and {@link #offerTo} follows. */
  static SocketLink relayed(EventLoop loop, SocketLink far, Relay relay) {
    var link = new SocketLink(loop, far.remote, far.engine);
    link.local = far.local;
    link.outlet = relay;
    return link;
  }

  static void accept(
      EventLoop loop, Channel channel, @Nullable Tls tls, Function<Link, Listener> acceptor) {
    boolean tcp = channel.localAddress() instanceof InetSocketAddress;
    Endpoint local = endpoint(tcp ? channel.localAddress() : channel.parent().localAddress());
    var link =
        new SocketLink(
            loop,
            tcp ? endpoint(channel.remoteAddress()) : local,
            tls == null ? null : tls.serverEngine());
    link.local = local;

    link.guard(() -> link.attach(channel));
    link.offerTo(acceptor);
  }

  void offerTo(Function<Link, Listener> acceptor) {
    if (state == State.OPEN && !loop.isHalted()) {
      loop.links().add(this);
      guard(() -> handOver(acceptor.apply(this)));
    }
  }

  void attach(Channel socket) {
    loop.configure(socket, engine);
    use(socket);
  }

  /** Takes over the socket that an I/O thread has given up. */
  void adopt(Channel socket) {
    loop.adopt(
        socket,
        () -> {
          use(socket);
          setReading(true);
          resumeSending();
        },
        () -> fail(CLOSED_BY_PEER));
  }

  /** Gives the socket away, unless that has closed. Nothing may be unsent. */
  void surrender(Consumer<Channel> taker) {
    if (state == State.OPEN && outlet instanceof ChannelOutlet sending) {
      setReading(false);
      outlet = null;
      Channel socket = sending.channel();
      var _ =
          socket
              .deregister()
              .addListener(
                  _ -> {
                    // Only now, since Netty reads to the end once a peer has stopped sending.
                    release();
                    socket.pipeline().remove(this);
                    taker.accept(socket);
                  });
    }
  }

  private void use(Channel socket) {
    outlet = new ChannelOutlet(socket);
    socket.pipeline().addLast(this);
    if (delayAllowed) {
      allowDelay();
    }
    if (state == State.CLOSED) {
      release();
    }
  }

  @Override
  public void leaveIoThread() {
    if (outlet instanceof Relay relay) {
      relay.leave();
    }
  }

  @Override
  public void allowDelay() {
    delayAllowed = true;
    if (outlet instanceof ChannelOutlet sending && sending.channel().isOpen()) {
      sending.channel().config().setOption(ChannelOption.TCP_NODELAY, false);
    }
  }

  @Override
  public Optional<CertifiedNames> certifiedNames() {
    return engine == null ? Optional.empty() : PeerNames.of(engine.getSession());
  }

  @Override
  public void endOutput() {
    outputEnding = true;
    flushIncomplete = true;
    loop.schedule(0, this::resumeSending);
  }

  @Override
  public void setReading(boolean reading) {
    if (outlet != null) {
      outlet.setReading(reading);
    }
  }

  boolean isClosed() {
    return state == State.CLOSED;
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    if (state == State.OPEN) {
      try {
        unsent.add(bytes, offset, length);
      } catch (OutOfMemoryError e) {
        // Fails the link without throwing, since the writer may be serving another client.
        failOn(e);
      }
    }
  }

  @Override
  public void write(ByteBuffer bytes) {
    if (state == State.OPEN) {
      try {
        unsent.add(bytes);
      } catch (OutOfMemoryError e) {
        failOn(e);
      }
    }
  }

  void write(ByteBuf chunk) {
    if (state == State.OPEN) {
      unsent.add(chunk);
    } else {
      chunk.release();
    }
  }

  @Override
  public void write(ReadableByteChannel content, int length) {
    if (state == State.OPEN && length > 0) {
      unsent.add(content, length);
    } else {
      SendQueue.close(content);
    }
  }

  @Override
  public void flush() {
    if (state == State.OPEN && unsentBytes() > 0 && !send()) {
      flushIncomplete = true;
    }
  }

  void dropUnsent() {
    unsent.clear();
  }

  private boolean send() {
    Outlet open = outlet;
    if (open == null) {
      return false;
    }
    try {
      if (unsent.sendTo(open)) {
        return true;
      }
    } catch (IOException | OutOfMemoryError e) {
      failOn(e);
    }
    if (state != State.CLOSED && open.takesMore() && !stepScheduled) {
      stepScheduled = true;
      loop.schedule(0, this::step);
    }
    return false;
  }

  private void step() {
    stepScheduled = false;
    resumeSending();
  }

  void resumeSending() {
    if (state == State.CLOSED || !flushIncomplete || !send()) {
      return;
    }
    flushIncomplete = false;
    if (state == State.CLOSING) {
      release(true);
    } else if (outputEnding && outlet instanceof ChannelOutlet sending) {
      var _ = ((DuplexChannel) sending.channel()).shutdownOutput();
    } else if (listener != null) {
      guard(listener::drained);
    }
  }

  @Override
  public long unsentBytes() {
    return unsent.size() + (outlet == null ? 0 : outlet.heldBytes());
  }

  @Override
  public long unreadBytes() {
    return unsent.unreadBytes();
  }

  @Override
  public void handOver(Listener next) {
    if (!silenced) {
      listener = next;
    }
  }

  @Override
  public void close() {
    silenced = true;
    listener = null;
    if (state != State.OPEN) {
      return;
    }
    if (unsentBytes() == 0 || send()) {
      release(true);
    } else if (state == State.OPEN) {
      state = State.CLOSING;
      flushIncomplete = true;
      closeDeadline = loop.schedule(loop.lingerMillis(), this::release);
    }
  }

  @Override
  public void abort() {
    release();
    close();
  }

  /** Closes at once, and tells the listener why. */
  void fail(String reason) {
    if (state != State.CLOSED) {
      release();
      loop.endOfTurn(() -> closeAndTell(reason));
    }
  }

  private void failOn(Throwable cause) {
    if (cause instanceof SSLException || cause.getCause() instanceof SSLException) {
      String reason = "TLS: " + Failures.reason(cause).replaceFirst(": \\p{XDigit}+$", "");
      if (state != State.CLOSED) {
        loop.reportTlsFailure(remote, reason);
      }
      fail(reason);
    } else if (cause instanceof IOException) {
      fail(Failures.reason(cause));
    } else {
      loop.report(remote, cause);
      fail("internal error: " + cause);
    }
  }

  private void closeAndTell(String reason) {
    if (!flushIncomplete) {
      // Drops unflushed bytes, which may be replies to writes that are not yet committed.
      dropUnsent();
    }
    Listener last = listener;
    close();
    if (last != null) {
      guard(() -> last.closed(reason));
    }
  }

  @Override
  public void guard(Runnable work) {
    try {
      work.run();
    } catch (RuntimeException | Error e) {
      failOn(e);
    }
  }

  private void release() {
    release(false);
  }

  private void release(boolean sendsRest) {
    state = State.CLOSED;
    loop.links().remove(this);
    dropUnsent();
    if (closeDeadline != null) {
      closeDeadline.cancel();
    }
    if (outlet != null) {
      outlet.close(sendsRest);
    }
  }

  @Override
  public Endpoint local() {
    return Objects.requireNonNull(local, "the link is not established");
  }

  @Override
  public Endpoint remote() {
    return remote;
  }

  private static Endpoint endpoint(SocketAddress address) {
    return address instanceof InetSocketAddress socket
        ? new Endpoint(NetUtil.toAddressString(socket.getAddress()), socket.getPort())
        : new Endpoint(address.toString(), 0);
  }

  @Override
  public void channelActive(ChannelHandlerContext context) {
    if (local == null && state != State.CLOSED && !loop.isHalted()) {
      local = endpoint(context.channel().localAddress());
      remote = endpoint(context.channel().remoteAddress());
      // Sends what was written while connecting, flushed or not.
      if (!send()) {
        flushIncomplete = true;
      }
      if (listener != null) {
        listener.connected();
      }
      resumeSending();
    }
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    var read = (ByteBuf) message;
    int length = read.readableBytes();
    deliver(loop.readBuffer().take(read), length);
  }

  void deliver(byte[] bytes, int length) {
    if (listener != null && state == State.OPEN && !loop.isHalted()) {
      listener.received(bytes, 0, length);
    }
  }

  /** A peer that has stopped sending may still read, so this turn's replies go out first. */
  void endInput() {
    loop.schedule(
        0,
        () ->
            guard(
                () -> {
                  if (listener == null || !listener.inputEnded()) {
                    closeAndTell(CLOSED_BY_PEER);
                  }
                }));
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    if (flushIncomplete && context.channel().isWritable()) {
      loop.schedule(0, this::resumeSending);
    }
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof ChannelInputShutdownEvent) {
      endInput();

    } else if (event instanceof SslHandshakeCompletionEvent handshake && !handshake.isSuccess()) {
      failOn(handshake.cause());
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    fail(CLOSED_BY_PEER);
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    failOn(cause);
  }
}
