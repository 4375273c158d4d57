package io.baton.verify.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Threads that use a client without pause and check every reply. Each makes laps over keys of its
 * own, spread over the slots. In lap n a counter must reach n, and a pair of keys must still hold
 * what the lap before wrote, so a lost or doubled write shows in the next lap at the latest.
 */
final class CheckedTraffic implements AutoCloseable {
  private static final int THREADS = 3;
  private static final int TAGS_PER_THREAD = 40;

  /** Counters and pairs that exist once every thread has made a lap. */
  static final int KEYS = THREADS * TAGS_PER_THREAD * 3;

  private record Runner(AtomicLong laps, CompletableFuture<Void> end) {}

  private final StockClient client;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Runner> runners = new ArrayList<>();
  private volatile boolean stopped;

  /** Starts the traffic, and takes over the client. */
  CheckedTraffic(StockClient client) {
    this.client = client;
    for (int i = 0; i < THREADS; i++) {
      var laps = new AtomicLong();
      runners.add(new Runner(laps, CompletableFuture.runAsync(() -> run(laps), threads)));
    }
  }

  private void run(AtomicLong laps) {
    UUID prefix = UUID.randomUUID();
    for (long lap = 1; !stopped; lap = laps.incrementAndGet() + 1) {
      for (int i = 0; i < TAGS_PER_THREAD; i++) {
        visit("{" + prefix + ":" + i + "}", lap);
      }
    }
  }

  private void visit(String tag, long lap) {
    assertThat(client.incr().applyAsLong(tag + "counter")).as("%scounter", tag).isEqualTo(lap);
    if (lap > 1) {
      checkPair(tag, lap - 1);
    }
    client.mset().accept(Map.of(tag + "left", "L" + lap, tag + "right", "R" + lap));
  }

  /** A replica may show an earlier lap's pair, or none yet, but never half of one. */
  private void checkPair(String tag, long lastLap) {
    List<String> pair = client.mget().apply(tag + "left", tag + "right");
    if (client.readsMayLag() && pair.stream().allMatch(Objects::isNull)) {
      return;
    }
    long lap =
        client.readsMayLag()
            ? Math.min(lastLap, Long.parseLong(pair.getFirst().substring(1)))
            : lastLap;
    assertThat(pair).as("the pair %s", tag).containsExactly("L" + lap, "R" + lap);
  }

  /** Waits until every key has been checked anew. Throws what any thread has met. */
  void awaitFullLap() {
    for (Runner runner : runners) {
      long wanted = runner.laps().get() + 2;
      await()
          .pollInterval(Duration.ofMillis(10))
          .atMost(Duration.ofMinutes(1))
          .until(() -> runner.laps().get() >= wanted || runner.end().isDone());
      runner.end().getNow(null);
    }
  }

  /** Stops at the end of the lap. Throws what any thread has met. */
  @Override
  public void close() {
    stopped = true;
    threads.close();
    client.close();
    runners.forEach(runner -> runner.end().join());
  }
}
