package io.baton.node.client;

import io.baton.node.Node;
import io.baton.node.config.Directives;
import io.baton.node.stats.Stats;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;

/** Keeps the buffers of all clients together within a limit, by closing those with the largest. */
final class ClientMemory {
  /** The limit whatever is configured. Input and output have 4 GB each in the JVM. */
  private static final long MAX_BYTES = 3L << 30;

  private static final long MIN_BYTES = 128 << 10;

  private final Node node;

  /** What each client had when it was last seen. Output may have left since. */
  private long countedBytes;

  private boolean evictionScheduled;

  ClientMemory(Node node) {
    this.node = node;
    node.settings().onChange(Directives.MAXMEMORY_CLIENTS, this::evictIfOver);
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
      node.environment().scheduler().endOfTurn(this::evict);
    }
  }

  private void evict() {
    List<Connection> clients = node.connections().all();
    clients.forEach(this::recount);
    Iterator<Connection> largestFirst =
        clients.stream()
            .filter(client -> client.countedBytes > 0 && !client.labels().exemptFromEviction)
            .sorted(Comparator.comparingLong(client -> -client.countedBytes))
            .iterator();
    while (countedBytes > limit() && largestFirst.hasNext()) {
      Connection victim = largestFirst.next();
      node.log().warn("Closed the connection from {}: over maxmemory-clients", victim.remote());
      node.stats().count(Stats.Counter.EVICTED_CLIENTS);
      victim.close();
    }
    evictionScheduled = false;
  }

  private long limit() {
    long given = node.settings().get(Directives.MAXMEMORY_CLIENTS);
    long bytes = given < 0 ? node.settings().get(Directives.MAXMEMORY) / 100 * -given : given;
    return bytes == 0 ? MAX_BYTES : Math.clamp(bytes, MIN_BYTES, MAX_BYTES);
  }
}
