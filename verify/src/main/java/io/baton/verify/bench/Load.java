package io.baton.verify.bench;

import io.baton.cli.local.NodeProcess;
import io.baton.protocol.resp.Reply;
import io.baton.remote.blocking.RespClient;
import java.io.Closeable;
import java.io.IOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;

/** Writers, each on a thread of its own, that run while something is done to their cluster. */
final class Load implements Closeable {
  @FunctionalInterface
  interface Action<T> {
    T run() throws IOException, InterruptedException;
  }

  /**
   * A period of load: what its action gave, and what the writers saw meanwhile, with each one's
   * worst stall.
   */
  record Window<T>(
      T result,
      Duration length,
      List<Double> stallsMillis,
      List<Writer.Sample> samples,
      List<StallCause> causes,
      long errors) {
    double worstStallMillis() {
      return Collections.max(stallsMillis);
    }

    /** For a period beside the change, whose stalls are not attributed. */
    void addQuiet(Results results, Contender contender, String which) {
      results.add(contender, Metric.CLIENT_ERRORS, (double) errors);
      results.add(contender, Metric.cost(which + ": worst stall, ms", 1), worstStallMillis());
    }

    void addTo(Results results, Contender contender, String which) {
      addQuiet(results, contender, which);
      for (StallCause cause : StallCause.values()) {
        results.add(contender, cause.metric(), Collections.frequency(causes, cause));
      }
    }
  }

  private static final Duration LEAD_IN = Duration.ofMillis(50);

  private final List<Writer> writers;
  private final ExecutorService threads = Executors.newCachedThreadPool();

  Load(List<Writer> writers) {
    this.writers = writers;
  }

  /** Writes while nothing else happens. */
  Window<Duration> quietFor(Duration length) throws IOException, InterruptedException {
    return during(
        () -> {
          Thread.sleep(length);
          return length;
        });
  }

  /** Writes for a while after a command, which is sent once the writers are under way. */
  Window<Reply> after(NodeProcess node, Duration length, String... command)
      throws IOException, InterruptedException {
    try (RespClient operator = node.connect()) {
      return during(
          () -> {
            Thread.sleep(LEAD_IN);
            Reply reply = operator.require(command);
            Thread.sleep(length);
            return reply;
          });
    }
  }

  <T> Window<T> during(Action<T> action) throws IOException, InterruptedException {
    // With the young generation empty, bin/benchmark's heap lasts a window without a collection.
    System.gc();
    long collections = collections();
    long start = System.nanoTime();
    var stopped = new AtomicBoolean();
    List<Future<Writer.Sight>> running = new ArrayList<>();
    writers.forEach(writer -> running.add(threads.submit(() -> writer.writeUntil(stopped::get))));
    T result;
    try {
      result = action.run();
    } finally {
      stopped.set(true);
    }
    List<Writer.Sight> sights = gather(running);
    if (collections() != collections) {
      System.err.println("Warning: the writers paused for garbage collection, and may count that.");
    }
    Duration length = Duration.ofNanos(System.nanoTime() - start);
    return new Window<>(
        result,
        length,
        sights.stream().map(sight -> sight.worstStallNanos() / 1e6).toList(),
        sights.stream().flatMap(sight -> sight.samples().stream()).toList(),
        causesOf(sights),
        sights.stream().mapToLong(Writer.Sight::errors).sum());
  }

  private static List<Writer.Sight> gather(List<Future<Writer.Sight>> running)
      throws IOException, InterruptedException {
    List<Writer.Sight> sights = new ArrayList<>();
    for (Future<Writer.Sight> writer : running) {
      try {
        sights.add(writer.get());
      } catch (ExecutionException e) {
        throw new IOException("a writer failed: " + e.getCause(), e);
      }
    }
    return sights;
  }

  private static List<StallCause> causesOf(List<Writer.Sight> sights) throws IOException {
    Map<NodeProcess, Safepoints> pauses = new HashMap<>();
    List<StallCause> causes = new ArrayList<>();
    for (Writer.Stall stall : sights.stream().flatMap(sight -> sight.stalls().stream()).toList()) {
      Map<StallCause, Long> explained = new EnumMap<>(stall.explained());
      for (NodeProcess node : stall.asked()) {
        if (!pauses.containsKey(node)) {
          pauses.put(node, Safepoints.of(node));
        }
        for (StallCause cause : List.of(StallCause.SAFEPOINT, StallCause.COLLECTION)) {
          long nanos = pauses.get(node).nanosWithin(cause, stall.fromNanos(), stall.toNanos());
          explained.merge(cause, nanos, Long::sum);
        }
      }
      long nanos = stall.toNanos() - stall.fromNanos();
      causes.add(StallCause.of(nanos, stall.asked().size() > 1, explained));
    }
    return causes;
  }

  private static long collections() {
    return ManagementFactory.getGarbageCollectorMXBeans().stream()
        .mapToLong(GarbageCollectorMXBean::getCollectionCount)
        .sum();
  }

  @Override
  public void close() throws IOException {
    threads.shutdown();
    for (Writer writer : writers) {
      writer.close();
    }
  }
}
