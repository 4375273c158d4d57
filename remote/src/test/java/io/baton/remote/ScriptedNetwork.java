package io.baton.remote;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.baton.runtime.Dialer;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import io.baton.runtime.Scheduler;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** A clock and links that a test drives by hand, byte for byte. */
final class ScriptedNetwork implements Dialer, Scheduler {
  static final Endpoint NODE = new Endpoint("node", 7000);

  final List<Peer> peers = new ArrayList<>();
  private final List<Task> tasks = new ArrayList<>();
  private long nowMillis;

  private record Task(long dueMillis, Runnable action) {}

  @Override
  public Link dial(Endpoint endpoint, Link.Listener listener) {
    peers.add(new Peer(listener));
    return peers.getLast();
  }

  @Override
  public void endOfTurn(Runnable task) {
    tasks.add(new Task(nowMillis, task));
  }

  @Override
  public Timer schedule(long delayMillis, Runnable action) {
    var task = new Task(nowMillis + delayMillis, action);
    tasks.add(task);
    return () -> tasks.remove(task);
  }

  /** Ends the turn, and runs whatever falls due within this time. */
  void pass(long millis) {
    nowMillis += millis;
    for (Optional<Task> due = nextDue(); due.isPresent(); due = nextDue()) {
      tasks.remove(due.get());
      due.get().action().run();
    }
  }

  private Optional<Task> nextDue() {
    return tasks.stream().filter(task -> task.dueMillis() <= nowMillis).findFirst();
  }

  /** A link, with what the other end has got from it. */
  static final class Peer implements Link {
    final List<String> flushes = new ArrayList<>();
    boolean closed;
    private final StringBuilder unflushed = new StringBuilder();
    private Listener listener;

    Peer(Listener listener) {
      this.listener = listener;
    }

    void answer(String text) {
      // The bytes are only lent, and need not begin their array.
      byte[] lent = ("?" + text).getBytes(ISO_8859_1);
      listener.received(lent, 1, text.length());
      Arrays.fill(lent, (byte) '?');
    }

    void hangUp() {
      listener.closed("it hung up");
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
      unflushed.append(new String(bytes, offset, length, ISO_8859_1));
    }

    @Override
    public void flush() {
      if (!unflushed.isEmpty()) {
        flushes.add(unflushed.toString());
        unflushed.setLength(0);
      }
    }

    @Override
    public long unsentBytes() {
      return unflushed.length();
    }

    @Override
    public void handOver(Listener next) {
      listener = next;
    }

    @Override
    public void close() {
      closed = true;
    }

    @Override
    public Endpoint local() {
      return new Endpoint("client", 1);
    }

    @Override
    public Endpoint remote() {
      return NODE;
    }
  }
}
