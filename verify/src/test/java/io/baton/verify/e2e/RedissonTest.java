package io.baton.verify.e2e;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.baton.cli.local.LocalCluster;
import io.baton.cli.local.NodeProcess;
import io.baton.cli.local.ServerProgram;
import io.baton.remote.admin.SlotMove;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.redisson.Redisson;
import org.redisson.api.RBlockingQueue;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.client.RedisNodeNotFoundException;
import org.redisson.client.codec.IntegerCodec;
import org.redisson.config.Config;

/**
 * Redisson, on its default settings, builds its objects from scripts, pub/sub and blocking pops.
 */
@Tag("long")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RedissonTest {
  private static final int PATIENCE_SECONDS = 60;
  private static final int LAP = 20;

  /** The slot that moves, and its hash tag. */
  private static final int SLOT = 3300;

  private static final String TAG = "{b}";

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private LocalCluster cluster;
  private RedissonClient redisson;

  @BeforeAll
  void start(@TempDir Path dir) throws Exception {
    cluster =
        LocalCluster.start(ServerProgram.baton(), dir, 2, 1, "--repl-diskless-sync-delay", "0");
    Config config = new Config();
    config.useClusterServers().addNodeAddress("redis://" + cluster.nodes().getFirst().endpoint());
    redisson = Redisson.create(config);
  }

  @AfterAll
  void stop() {
    threads.shutdownNow();
    try {
      redisson.shutdown();
    } finally {
      cluster.close();
    }
  }

  @Test
  void aLockExcludesWhileItsSlotMovesOutAndBack() throws Exception {
    RLock lock = redisson.getLock(TAG + "contended");
    var holders = new AtomicInteger();
    var turns = new AtomicInteger();
    var running = new AtomicBoolean(true);
    Callable<Void> contender =
        () -> {
          while (running.get()) {
            onceSlotIsKnown(lock::lock);
            assertThat(holders.incrementAndGet()).isEqualTo(1);
            turns.incrementAndGet();
            holders.decrementAndGet();
            onceSlotIsKnown(lock::unlock);
          }
          return null;
        };
    List<Future<Void>> contenders =
        Stream.generate(() -> threads.submit(contender)).limit(3).toList();

    moveOutAndBack(turns, contenders);

    running.set(false);
    for (Future<Void> each : contenders) {
      each.get(PATIENCE_SECONDS, SECONDS);
    }
    assertThat(lock.isLocked()).isFalse();
  }

  @Test
  void aBlockingQueueDeliversEachItemOnceAndInOrderWhileItsSlotMovesOutAndBack() throws Exception {
    RBlockingQueue<Integer> queue = redisson.getBlockingQueue(TAG + "queue", IntegerCodec.INSTANCE);
    var taken = new AtomicInteger();
    var running = new AtomicBoolean(true);
    Future<?> consumer =
        threads.submit(
            () -> {
              for (int item = queue.take(); item >= 0; item = queue.take()) {
                assertThat(item).isEqualTo(taken.getAndIncrement());
              }
              return null;
            });
    Future<Integer> producer =
        threads.submit(
            () -> {
              int put = 0;
              while (running.get()) {
                queue.put(put++);
              }
              queue.put(-1);
              return put;
            });

    moveOutAndBack(taken, List.of(consumer, producer));

    running.set(false);
    consumer.get(PATIENCE_SECONDS, SECONDS);
    assertThat(taken).hasValue(producer.get(PATIENCE_SECONDS, SECONDS));
  }

  @Test
  void thoseWhoWaitedBeforeAMoveAreServedAfterIt() throws Exception {
    RLock lock = redisson.getLock(TAG + "held");
    RBlockingQueue<Integer> queue = redisson.getBlockingQueue(TAG + "idle", IntegerCodec.INSTANCE);
    NodeProcess left = cluster.nodes().getFirst();
    assertThat(lock.tryLock()).isTrue();
    Future<Boolean> locked = threads.submit(() -> lock.tryLock(PATIENCE_SECONDS, SECONDS));
    Future<Integer> item = threads.submit(queue::take);
    await()
        .atMost(PATIENCE_SECONDS, SECONDS)
        .until(() -> left.require("INFO", "clients").asText().contains("blocked_clients:1"));

    move(0, 1);

    assertThat(locked).isNotDone();
    onceSlotIsKnown(lock::unlock);
    queue.put(7);
    assertThat(locked.get(PATIENCE_SECONDS, SECONDS)).isTrue();
    assertThat(item.get(PATIENCE_SECONDS, SECONDS)).isEqualTo(7);
    move(1, 0);
  }

  /** While Redisson rewrites its slot map, it refuses a lock's commands without sending them. */
  private static void onceSlotIsKnown(Runnable action) {
    await()
        .atMost(PATIENCE_SECONDS, SECONDS)
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(1))
        .ignoreException(RedisNodeNotFoundException.class)
        .until(
            () -> {
              action.run();
              return true;
            });
  }

  private void moveOutAndBack(AtomicInteger progress, List<? extends Future<?>> workers)
      throws Exception {
    awaitLap(progress, workers);
    move(0, 1);
    awaitLap(progress, workers);
    move(1, 0);
    awaitLap(progress, workers);
  }

  private static void awaitLap(AtomicInteger progress, List<? extends Future<?>> workers) {
    int goal = progress.get() + LAP;
    await()
        .atMost(PATIENCE_SECONDS, SECONDS)
        .until(() -> progress.get() >= goal || workers.stream().anyMatch(Future::isDone));
  }

  private void move(int from, int to) throws Exception {
    SlotMove.Status job =
        SlotMove.start(cluster.nodes().get(from), cluster.nodes().get(to), SLOT, SLOT)
            .awaitEnd(Duration.ofSeconds(PATIENCE_SECONDS));
    assertThat(job.hasSucceeded()).as("%s", job).isTrue();
    cluster.awaitSettled();
  }
}
