package io.baton.verify.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Counters, pipelines, transactions, a queue and a channel, used without pause through one kind of
 * client. Everything counts up, so whatever is lost, doubled or reordered shows at once.
 */
final class PlainTraffic implements AutoCloseable {
  private static final int KEYS = 16;

  private final String name;
  private final List<PlainClient> clients = new ArrayList<>();
  private final List<CompletableFuture<Void>> runners = new ArrayList<>();
  private final AtomicLong laps = new AtomicLong();
  private final List<String> popped = Collections.synchronizedList(new ArrayList<>());
  private final List<String> heard = Collections.synchronizedList(new ArrayList<>());
  private volatile boolean stopped;

  PlainTraffic(String name, Supplier<PlainClient> connector) {
    this.name = name;
    Stream.generate(connector).limit(3).forEach(clients::add);
    clients.get(0).subscribe(name, heard::add);
    Executor threads = Thread.ofPlatform().daemon()::start;
    runners.add(CompletableFuture.runAsync(() -> consume(clients.get(1)), threads));
    runners.add(CompletableFuture.runAsync(() -> produce(clients.get(2)), threads));
  }

  /** Throws what any thread has met. */
  void awaitFullLap() {
    long wanted = laps.get() + 2;
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> laps.get() >= wanted || runners.stream().anyMatch(Future::isDone));
    runners.forEach(runner -> runner.getNow(null));
  }

  @Override
  public void close() {
    stopped = true;
    try {
      runners.reversed().forEach(CompletableFuture::join);
      await().until(() -> heard.contains("" + laps.get()));
      assertCountsUp("popped", popped);
      assertCountsUp("heard", heard);
    } finally {
      clients.forEach(PlainClient::close);
    }
  }

  private void produce(PlainClient client) {
    List<String> piped =
        IntStream.range(0, 2 * KEYS).mapToObj(i -> name + ":piped:" + i / 2).toList();
    for (long lap = 1; !stopped; lap = laps.incrementAndGet() + 1) {
      List<Long> twoSteps = List.of(2 * lap - 1, 2 * lap);
      assertThat(client.incr(name + ":counter")).isEqualTo(lap);
      assertThat(client.pipeline(piped))
          .isEqualTo(Collections.nCopies(KEYS, twoSteps).stream().flatMap(List::stream).toList());
      String key = name + ":transacted:" + lap % KEYS;
      long visit = (lap + KEYS - 1) / KEYS;
      assertThat(client.transaction(List.of(key, key))).containsExactly(2 * visit - 1, 2 * visit);
      client.push(queue(lap), "" + lap);
      client.publish(name, "" + lap);
    }
    client.push(queue(laps.get() + 1), "end");
  }

  private void consume(PlainClient client) {
    for (String job = client.pop(queue(1));
        !job.equals("end");
        job = client.pop(queue(popped.size() + 1L))) {
      popped.add(job);
    }
  }

  /** The jobs go round several lists, so that a client blocks on every shard. */
  private String queue(long lap) {
    return name + ":queue:" + lap % KEYS;
  }

  private void assertCountsUp(String what, List<String> numbers) {
    for (int i = 0; i < numbers.size(); i++) {
      assertThat(numbers.get(i)).as("%s %s", name, what).isEqualTo("" + (i + 1));
    }
    assertThat(numbers.size()).as("%s %s", name, what).isEqualTo(laps.intValue());
  }
}
