package io.baton.server.warmup;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.baton.net.EventLoop;
import io.baton.net.Ports;
import io.baton.net.ServerPort;
import io.baton.net.SystemClock;
import io.baton.node.Node;
import io.baton.node.StartupException;
import io.baton.node.config.Settings;
import io.baton.node.host.Environment;
import io.baton.node.host.Host;
import io.baton.node.host.MemoryGauge;
import io.baton.node.host.ProcessFacts;
import io.baton.protocol.peer.Credentials;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Worker;
import java.io.IOException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/**
 * Where a rehearsal's nodes run: on a real loop and real sockets, so that the JVM compiles the code
 * that clients will meet. It would discard code that had seen only stand-ins. The ports are on
 * loopback behind a random password, and there are no files.
 */
final class Stage implements Host, EventLoop.Owner, Worker, AutoCloseable {

  /** Anything in a rehearsal that takes longer than this has gone wrong. */
  static final Duration LIMIT = Duration.ofSeconds(20);

  private static final Duration POLL_INTERVAL = Duration.ofMillis(4);

  private final EventLoop loop = new EventLoop("baton-warm-up", this);
  private final SecureRandom secrets = new SecureRandom();
  private final Credentials credentials =
      new Credentials("", HexFormat.of().formatHex(unguessableBytes(20)));
  private final SplittableRandom random = new SplittableRandom(1);
  private final List<Node> nodes = new ArrayList<>();
  private final Logger log;
  private final Director director;
  private volatile @Nullable Throwable failure;

  Stage(Logger log, Director director) {
    this.log = log;
    this.director = director;
  }

  void beginScene() throws InterruptedException {
    director.beforeScene();
  }

  void awaitCompilers() throws InterruptedException {
    director.awaitCompilers();
  }

  EventLoop loop() {
    return loop;
  }

  Credentials credentials() {
    return credentials;
  }

  ServerPort bind() throws IOException {
    return ServerPort.bind(loop, List.of(Ports.HOST), 0);
  }

  /** Starts a node, whose ports are then to be accepted on the loop. */
  Node start(Settings settings) {
    var environment =
        new Environment(
            new SystemClock(),
            loop,
            loop.dialer(),
            loop.dialer(),
            new NoDisk(),
            () -> this,
            random.split(),
            log,
            this);
    try {
      nodes.add(new Node(settings, environment));
    } catch (StartupException e) {
      throw new IllegalStateException("a rehearsal has no files", e);
    }
    nodes.getLast().start();
    return nodes.getLast();
  }

  /** Asks the loop, from the rehearsal's own thread. */
  <T> T ask(Supplier<T> question) throws IOException, InterruptedException {
    try {
      return CompletableFuture.supplyAsync(question, loop).get(LIMIT.toSeconds(), SECONDS);
    } catch (ExecutionException | TimeoutException e) {
      throw new IOException("the rehearsal's loop failed", e);
    }
  }

  /** Waits for a condition that is tested on the loop. */
  void await(String what, BooleanSupplier condition) throws IOException, InterruptedException {
    long deadline = System.nanoTime() + LIMIT.toNanos();
    while (!ask(condition::getAsBoolean)) {
      if (failure != null || System.nanoTime() > deadline) {
        throw new IOException("the rehearsal did not get as far as this: " + what, failure);
      }
      Thread.sleep(POLL_INTERVAL);
    }
  }

  @Override
  public void close() {
    loop.execute(
        () -> {
          nodes.forEach(Node::close);
          loop.halt();
        });
    loop.close();
  }

  @Override
  public void submit(Work work, Runnable onSuccess, Consumer<IOException> onFailure) {
    try {
      work.run();
      loop.execute(onSuccess);
    } catch (IOException e) {
      loop.execute(() -> onFailure.accept(e));
    }
  }

  @Override
  public void linkFailed(Endpoint remote, Throwable cause) {
    failure = cause;
  }

  @Override
  public void taskFailed(Throwable cause) {
    failure = cause;
  }

  @Override
  public void serving() {}

  @Override
  public boolean isWarm() {
    return true;
  }

  @Override
  public void failed(String cause) {
    failure = new IllegalStateException(cause);
  }

  @Override
  public void stopped() {}

  @Override
  public byte[] unguessableBytes(int count) {
    byte[] bytes = new byte[count];
    secrets.nextBytes(bytes);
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
