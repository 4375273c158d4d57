package io.baton.node.client;

import io.baton.node.config.Directives;
import io.baton.node.config.Settings;
import io.baton.node.host.Environment;
import io.baton.node.stats.Stats;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;

/** Keeps the buffers of all clients together within a limit, by closing those with the largest. */
final class ClientMemory {
  /** The limit whatever is configured. Input and output have 4 GB each in the JVM. */
  private static final long MAX_BYTES = 3L << 30;

  private static final long MIN_BYTES = 128 << 10;

  private final Settings settings;
  private final Environment environment;
  private final Stats stats;
  private final Supplier<List<Connection>> clients;

  /** What each client had when it was last seen. Output may have left since. */
  private long countedBytes;

  private boolean evictionScheduled;

  ClientMemory(
      Settings settings, Environment environment, Stats stats, Supplier<List<Connection>> clients) {
    this.settings = settings;
    this.environment = environment;
    this.stats = stats;
    this.clients = clients;
    settings.onChange(Directives.MAXMEMORY_CLIENTS, this::evictIfOver);
  }

  void review(Connection client) {
    recount(client);
    evictIfOver();
  }

  void recount(Connection client) {
    long bytes = client.isClosed() || client.stream() != null ? 0 : client.memoryBytes();
    countedBytes += bytes - client.countedBytes;
    client.countedBytes = bytes;
  }

  private void evictIfOver() {
    if (countedBytes > MIN_BYTES && countedBytes > limit() && !evictionScheduled) {
      evictionScheduled = true;
      environment.scheduler().endOfTurn(this::evict);
    }
  }

  private void evict() {
    List<Connection> all = clients.get();
    all.forEach(this::recount);
    Iterator<Connection> largestFirst =
        all.stream()
            .filter(client -> client.countedBytes > 0 && !client.labels().exemptFromEviction)
            .sorted(Comparator.comparingLong(client -> -client.countedBytes))
            .iterator();
    while (countedBytes > limit() && largestFirst.hasNext()) {
      Connection victim = largestFirst.next();
      environment
          .log()
          .warn("Closed the connection from {}: over maxmemory-clients", victim.remote());
      stats.count(Stats.Counter.EVICTED_CLIENTS);
      victim.close();
    }
    evictionScheduled = false;
  }

  private long limit() {
    long given = settings.get(Directives.MAXMEMORY_CLIENTS);
    long bytes = given < 0 ? settings.get(Directives.MAXMEMORY) / 100 * -given : given;
    return bytes == 0 ? MAX_BYTES : Math.clamp(bytes, MIN_BYTES, MAX_BYTES);
  }
}
