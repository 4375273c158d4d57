package io.baton.verify.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.cli.local.NodeProcess;
import io.baton.protocol.SlotSet;
import io.baton.verify.bench.Keys;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Jedis, raising counters in some slots without pause and checking each reply. Unlike {@link
 * CheckedTraffic} it uses one key at a time, so it never meets TRYAGAIN.
 */
final class CheckedCounters implements AutoCloseable {
  private final List<String> names = new ArrayList<>();
  private final StockClient client;
  private final CompletableFuture<Void> end;
  private volatile boolean stopped;

  /** Returns once every counter exists. */
  CheckedCounters(NodeProcess seed, SlotSet slots) {
    for (SlotSet.Range range : slots.ranges()) {
      var keys = new Keys(100_000, range.first(), range.last());
      for (int i = 0; i < keys.count(); i++) {
        names.add("{" + keys.get(i) + "}counter");
      }
    }
    client = StockClient.connect(StockClient.Library.JEDIS, seed.endpoint());
    raiseAllTo(1);
    end = CompletableFuture.runAsync(this::run, Thread.ofPlatform()::start);
  }

  int size() {
    return names.size();
  }

  /** Stops at the end of the lap. Throws what the client has met. */
  void stop() {
    stopped = true;
    end.join();
  }

  @Override
  public void close() {
    try (client) {
      stop();
    }
  }

  private void run() {
    for (long lap = 2; !stopped; lap++) {
      raiseAllTo(lap);
    }
  }

  private void raiseAllTo(long lap) {
    names.forEach(name -> assertThat(client.incr().applyAsLong(name)).as(name).isEqualTo(lap));
  }
}
