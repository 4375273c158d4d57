package io.baton.net;

import io.baton.protocol.runtime.Dialer;
import io.baton.protocol.runtime.Endpoint;
import io.baton.protocol.runtime.Link;
import io.baton.protocol.runtime.Scheduler;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.socket.SocketProtocolFamily;
import java.util.ArrayDeque;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;

/**
 * One thread that serves links and runs tasks. {@link #execute} and {@link #close} are for other
 * threads; everything else, links included, belongs to the loop's own.
 */
public final class EventLoop implements Scheduler, Executor, AutoCloseable {
  /** How long a closed link may go on sending what it had queued. */
  private static final long LINGER_MILLIS = 10_000;

  /** Hears, on the loop's thread, of exceptions that nobody caught. */
  public interface Owner {
    /** A link's listener threw. That link is closed, and everything else goes on. */
    void linkFailed(Endpoint remote, Throwable cause);

    /** A task threw, so whatever it was changing can no longer be trusted. */
    void taskFailed(Throwable cause);
  }

  private final Transport transport;
  private final Owner owner;
  private final long lingerMillis;
  private final EventLoopGroup group;
  private final io.netty.channel.EventLoop thread;
  private final SocketDialer dialer = new SocketDialer(this);
  private final ReadBuffer readBuffer = new ReadBuffer();
  private final ArrayDeque<Runnable> endOfTurnTasks = new ArrayDeque<>();
  private final Runnable endTurn = this::endTurn;
  private boolean halted;

  public EventLoop(String threadName, Owner owner) {
    this(threadName, owner, Transport.best(), LINGER_MILLIS);
  }

  EventLoop(String threadName, Owner owner, Transport transport, long lingerMillis) {
    this.transport = transport;
    this.owner = owner;
    this.lingerMillis = lingerMillis;
    this.group = transport.newLoop(threadName);
    this.thread = group.next();
  }

  public Dialer dialer() {
    return dialer;
  }

  /** Stops or resumes reading from one of this loop's links, so that its peer has to wait. */
  public static void setReading(Link link, boolean reading) {
    ((SocketLink) link).setReading(reading);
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

  boolean isHalted() {
    return halted;
  }

  /** Halts, closes every socket and waits for the thread to end. */
  @Override
  public void close() {
    execute(this::halt);
    group.shutdownGracefully(0, lingerMillis, TimeUnit.MILLISECONDS).syncUninterruptibly();
    dialer.close();
    readBuffer.free();
  }

  Bootstrap client() {
    return transport.client().group(group);
  }

  ServerBootstrap server(SocketProtocolFamily family) {
    return transport.server(family).group(group);
  }

  /** Takes over a socket that another loop has let go of, and then runs an action on this loop. */
  void adopt(Channel channel, Runnable then) {
    var _ =
        thread
            .register(channel)
            .addListener(
                result -> {
                  if (result.isSuccess() && channel.isActive()) {
                    run(then);
                  }
                });
  }

  void configure(Channel channel) {
    transport.configure(channel, readBuffer);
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
}
