package io.baton.net;

import io.baton.runtime.Link;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntSupplier;

/**
 * Threads that read, write and encrypt for a loop whose listeners still run on its own thread. Each
 * starts when it gets its first link, and sleeps while its links are quiet.
 */
public final class IoThreads implements AutoCloseable {
  private final EventLoop home;
  private final EventLoop.Owner owner;
  private final IntSupplier wanted;
  private final List<IoThread> threads = new ArrayList<>();
  private final Totals totals = new Totals();
  private int turn;

  /** One thread, and the ways between it and the loop. */
  record IoThread(
      EventLoop home, EventLoop loop, Mailbox outbound, Mailbox inbound, Totals totals) {}

  /** What all the threads have been handed or have delivered. It belongs to the loop. */
  public static final class Totals {
    long reads;
    long writes;

    public long reads() {
      return reads;
    }

    public long writes() {
      return writes;
    }
  }

  /**
   * @param owner hears of failures on any of the threads
   * @param wanted how many threads share the links that are accepted from now on
   */
  public IoThreads(EventLoop home, EventLoop.Owner owner, IntSupplier wanted) {
    this.home = home;
    this.owner = owner;
    this.wanted = wanted;
  }

  /** On the loop: chooses where the next link is served. The acceptor runs on the loop anyway. */
  public ServerPort.Taker next(Function<Link, Link.Listener> acceptor) {
    int count = wanted.getAsInt();
    if (count == 0) {
      return new ServerPort.Taker(home, acceptor);
    }
    turn = (turn + 1) % count;
    while (threads.size() <= turn) {
      var loop = EventLoop.forRelays("baton-io-" + (threads.size() + 1), owner);
      threads.add(
          new IoThread(home, loop, new Mailbox(home, loop), new Mailbox(loop, home), totals));
    }
    IoThread thread = threads.get(turn);
    thread.loop.setOptions(home.options());
    return new ServerPort.Taker(thread.loop, far -> Relay.open(thread, (SocketLink) far, acceptor));
  }

  public Totals totals() {
    return totals;
  }

  /** On the loop, before it halts: passes on what this turn has sent. */
  public void flush() {
    threads.forEach(thread -> thread.outbound.deliver());
  }

  /** Only after the loop has ended. */
  @Override
  public void close() {
    threads.forEach(thread -> thread.loop.close());
  }
}
