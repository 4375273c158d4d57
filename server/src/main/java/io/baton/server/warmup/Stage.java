package io.baton.server.warmup;

import io.baton.node.host.Environment;
import io.baton.node.host.Host;
import io.baton.node.host.MemoryGauge;
import io.baton.node.host.ProcessFacts;
import io.baton.remote.admin.Waiting;
import io.baton.runtime.Clock;
import io.baton.runtime.Dialer;
import io.baton.runtime.Disk;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import io.baton.runtime.Scheduler;
import io.baton.runtime.Worker;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;

/** A world in which time passes at once, links are queues, and files are thrown away. */
final class Stage implements Clock, Scheduler, Dialer, Worker, Disk, Host {
  static final String HOST = "127.0.0.1";

  /** Anything in a rehearsal that takes longer than this has gone wrong. */
  private static final long MAX_WAIT_MILLIS = 10_000;

  private static final long POLL_MILLIS = 100;

  private final PriorityQueue<Task> tasks =
      new PriorityQueue<>(
          Comparator.comparingLong(Task::dueMillis).thenComparingLong(Task::number));
  private final Map<Integer, Function<Link, Link.Listener>> ports = new HashMap<>();
  private final SplittableRandom random = new SplittableRandom(1);
  private long nowMillis = 1;
  private long taskCount;
  private final Logger log;

  private record Task(long dueMillis, long number, Runnable action) {}

  Stage(Logger log) {
    this.log = log;
  }

  Environment environment() {
    return new Environment(this, this, this, this, () -> this, random.split(), log, this);
  }

  void listen(int port, Function<Link, Link.Listener> acceptor) {
    ports.put(port, acceptor);
  }

  void runUntil(BooleanSupplier condition) {
    long deadline = nowMillis + MAX_WAIT_MILLIS;
    while (!condition.getAsBoolean()) {
      Task task = tasks.remove();
      nowMillis = task.dueMillis;
      if (nowMillis > deadline) {
        throw new IllegalStateException("the rehearsal is stuck");
      }
      task.action.run();
    }
  }

  /** Like {@link #runUntil}, for a condition that runs the stage itself to ask the nodes. */
  void pollUntil(Waiting.Condition condition) throws IOException {
    long deadline = nowMillis + MAX_WAIT_MILLIS;
    for (var unmet = condition.unmet(); unmet.isPresent(); unmet = condition.unmet()) {
      if (nowMillis > deadline) {
        throw new IOException(unmet.get());
      }
      long next = nowMillis + POLL_MILLIS;
      runUntil(() -> nowMillis >= next);
    }
  }

  @Override
  public long wallMillis() {
    return nowMillis;
  }

  @Override
  public long nanos() {
    return nowMillis * 1_000_000;
  }

  @Override
  public void endOfTurn(Runnable task) {
    schedule(0, task);
  }

  @Override
  public Timer schedule(long delayMillis, Runnable action) {
    Task task = new Task(nowMillis + delayMillis, taskCount++, action);
    tasks.add(task);
    return () -> tasks.remove(task);
  }

  @Override
  public Link dial(Endpoint endpoint, Link.Listener listener) {
    return MemoryLink.connect(
        this, endpoint, listener, Objects.requireNonNull(ports.get(endpoint.port())));
  }

  @Override
  public void submit(Work work, Runnable onSuccess, Consumer<IOException> onFailure) {
    try {
      work.run();
      endOfTurn(onSuccess);
    } catch (IOException e) {
      endOfTurn(() -> onFailure.accept(e));
    }
  }

  @Override
  public Optional<InputStream> open(Path file) {
    return Optional.empty();
  }

  @Override
  public List<String> list(Path directory) {
    return List.of();
  }

  @Override
  public long modifiedMillis(Path file) throws IOException {
    throw new NoSuchFileException(file.toString());
  }

  @Override
  public Replacement replace(Path file) {
    return new Replacement() {
      @Override
      public void write(byte[] bytes, int offset, int length) {}

      @Override
      public void commit() {}

      @Override
      public void discard() {}
    };
  }

  @Override
  public Appender append(Path file) throws IOException {
    throw new IOException("a rehearsal keeps no append-only file");
  }

  @Override
  public void delete(Path file) {}

  @Override
  public void createDirectory(Path directory) {}

  @Override
  public void serving() {}

  @Override
  public boolean isWarm() {
    return true;
  }

  @Override
  public void failed(String cause) {
    throw new IllegalStateException(cause);
  }

  @Override
  public void stopped() {}

  @Override
  public byte[] unguessableBytes(int count) {
    byte[] bytes = new byte[count];
    random.nextBytes(bytes);
    return bytes;
  }

  @Override
  public ProcessFacts process() {
    return new ProcessFacts(0, "", 0, Long.MAX_VALUE, Long.MAX_VALUE, 0, 0);
  }

  @Override
  public MemoryGauge memory() {
    return new MemoryGauge.Fixed(Long.MAX_VALUE, Long.MAX_VALUE);
  }
}
