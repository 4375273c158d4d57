package io.baton.net;

import io.baton.runtime.Dialer;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Scheduler;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.DefaultChannelPromise;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.channel.socket.SocketProtocolFamily;
import io.netty.handler.ssl.SslHandler;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/**
 * One thread that serves links and runs tasks. {@link #execute} and {@link #close} are for other
 * threads; everything else, links included, belongs to the loop's own.
 */
public final class EventLoop implements Scheduler, Executor, AutoCloseable {
  /** How long a closed link may go on sending what it had queued. */
  private static final long LINGER_MILLIS = 10_000;

  private static final long TLS_REPORT_NANOS = TimeUnit.SECONDS.toNanos(10);

  /** Hears, on the loop's thread, of exceptions that nobody caught. */
  public interface Owner {
    /** A link's listener threw. That link is closed, and everything else goes on. */
    void linkFailed(Endpoint remote, Throwable cause);

    /**
     * A link could not agree on TLS with its peer. At most one such failure is reported in ten
     * seconds.
     */
    default void tlsFailed(Endpoint remote, String reason) {}

    /** A task threw, so whatever it was changing can no longer be trusted. */
    void taskFailed(Throwable cause);
  }

  private final Transport transport;
  private final Owner owner;
  private final long lingerMillis;
  private final EventLoopGroup group;
  private final io.netty.channel.EventLoop thread;
  private final ChannelGroup listening;
  private final SocketDialer dialer = new SocketDialer(this);

  /** A handshake computes for milliseconds, which clients should not wait for. */
  private final ExecutorService handshakes =
      Executors.newSingleThreadExecutor(Thread.ofPlatform().daemon().name("baton-tls").factory());

  private final ReadBuffer readBuffer = new ReadBuffer();

  private final ArrayDeque<Runnable> endOfTurnTasks = new ArrayDeque<>();
  private final Set<SocketLink> links = new HashSet<>();
  private final Runnable endTurn = this::endTurn;
  private volatile SocketOptions options = SocketOptions.DEFAULT;
  private long turns;
  private boolean halted;

  /** Whether its sockets may move to another loop, and so cannot read into its buffer. */
  private boolean relays;

  private long nextTlsReportNanos = System.nanoTime();

  public EventLoop(String threadName, Owner owner) {
    this(threadName, owner, Transport.best(), LINGER_MILLIS);
  }

  EventLoop(String threadName, Owner owner, Transport transport, long lingerMillis) {
    this.transport = transport;
    this.owner = owner;
    this.lingerMillis = lingerMillis;
    this.group = transport.newLoop(threadName, () -> turns++);
    this.thread = group.next();
    this.listening = new DefaultChannelGroup(thread);
  }

  static EventLoop forRelays(String threadName, Owner owner) {
    var loop = new EventLoop(threadName, owner);
    loop.relays = true;
    return loop;
  }

  /** From any thread, for the sockets that come later. */
  public void setOptions(SocketOptions next) {
    options = next;
  }

  SocketOptions options() {
    return options;
  }

  Transport transport() {
    return transport;
  }

  public Dialer dialer() {
    return dialer(() -> null);
  }

  /** Each link has the TLS that is supplied when it is dialled, if any is. */
  public Dialer dialer(Supplier<@Nullable Tls> tls) {
    return (endpoint, listener) -> dialer.dial(endpoint, tls.get(), listener);
  }

  @Override
  public void endOfTurn(Runnable task) {
    if (halted) {
      return;
    }
    if (endOfTurnTasks.isEmpty()) {
      thread.execute(endTurn);
    }
    endOfTurnTasks.addLast(task);
  }

  private void endTurn() {
    // A task stays queued while it runs, so that those it adds join this pass.
    for (; !endOfTurnTasks.isEmpty(); endOfTurnTasks.removeFirst()) {
      run(endOfTurnTasks.getFirst());
    }
  }

  @Override
  public Timer schedule(long delayMillis, Runnable task) {
    // Netty collects due timers once a turn, after polling the sockets.
    var future = thread.schedule(() -> run(task), delayMillis, TimeUnit.MILLISECONDS);
    return () -> future.cancel(false);
  }

  /** Runs a task on the loop, from any thread. It is dropped if the loop has halted. */
  @Override
  public void execute(Runnable task) {
    try {
      thread.execute(() -> run(task));
    } catch (RejectedExecutionException e) {
      // The loop is closed, and with it whatever the task would have told.
    }
  }

  private void run(Runnable task) {
    if (!halted) {
      try {
        task.run();
      } catch (RuntimeException | Error e) {
        owner.taskFailed(e);
      }
    }
  }

  /** From now on runs no task and calls no listener, so that what they use can be freed. */
  public void halt() {
    halted = true;
  }

  /** How often it has polled its sockets. */
  public long turns() {
    return turns;
  }

  boolean isHalted() {
    return halted;
  }

  /** Halts, closes every socket and waits for the thread to end. */
  @Override
  public void close() {
    execute(this::halt);
    // Netty logs a stack trace for each connection that it accepts while it shuts down.
    listening.close().awaitUninterruptibly();
    group.shutdownGracefully(0, lingerMillis, TimeUnit.MILLISECONDS).syncUninterruptibly();
    dialer.close();
    handshakes.shutdownNow();
    readBuffer.free();
    // Netty tells nothing more to a link that was still connecting.
    links.forEach(SocketLink::dropUnsent);
    links.clear();
  }

  Bootstrap client() {
    return transport.client().group(group);
  }

  ServerBootstrap server(SocketProtocolFamily family) {
    return transport.server(family).group(group);
  }

  ServerBootstrap unixServer() {
    return transport.unixServer().group(group);
  }

  void addListening(Channel socket) {
    listening.add(socket);
  }

  /**
   * Takes a socket that no loop has, from any thread. The action runs on this loop before the
   * socket is first polled: Netty reads to the end once a peer has stopped sending, even with no
   * handler there to take the bytes.
   */
  void adopt(Channel channel, Runnable then, Runnable ifClosed) {
    var registered = new DefaultChannelPromise(channel, thread);
    registered.addListener(
        result -> run(result.isSuccess() && channel.isActive() ? then : ifClosed));
    var _ = thread.register(registered);
  }

  void configure(Channel channel, @Nullable SSLEngine engine) {
    // TLS keeps part of a record until the next read, so it cannot read into the shared buffer.
    transport.configure(
        channel,
        engine == null && !relays
            ? readBuffer
            : new AdaptiveRecvByteBufAllocator().maxMessagesPerRead(1),
        options);
    if (engine != null) {
      channel.pipeline().addLast(new SslHandler(engine, handshakes));
    }
  }

  /** Those that are not closed. */
  Set<SocketLink> links() {
    return links;
  }

  ReadBuffer readBuffer() {
    return readBuffer;
  }

  long lingerMillis() {
    return lingerMillis;
  }

  void report(Endpoint remote, Throwable cause) {
    owner.linkFailed(remote, cause);
  }

  void reportTlsFailure(Endpoint remote, String reason) {
    if (System.nanoTime() - nextTlsReportNanos >= 0) {
      nextTlsReportNanos = System.nanoTime() + TLS_REPORT_NANOS;
      owner.tlsFailed(remote, reason);
    }
  }
}
