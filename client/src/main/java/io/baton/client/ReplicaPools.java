package io.baton.client;

import static java.util.Objects.requireNonNull;

import io.valkey.HostAndPort;
import io.valkey.exceptions.JedisConnectionException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Connections for reading from the replicas, which take turns. */
final class ReplicaPools implements AutoCloseable {
  private static final long REFRESH_NANOS = Duration.ofSeconds(5).toNanos();

  private final Supplier<List<HostAndPort>> replicas;
  private final Function<HostAndPort, NodePool> newPool;
  private final Lock refresh = new ReentrantLock();
  private final Map<HostAndPort, NodePool> pools = new HashMap<>();
  private final AtomicInteger turn = new AtomicInteger();
  private volatile List<NodePool> inUse = List.of();
  private volatile long refreshedNanos = System.nanoTime() - REFRESH_NANOS;
  private boolean closed;

  ReplicaPools(Supplier<List<HostAndPort>> replicas, Function<HostAndPort, NodePool> newPool) {
    this.replicas = replicas;
    this.newPool = newPool;
  }

  /** Null if there is no replica that works. One that failed is left out until the next refresh. */
  @Nullable NodePool next() {
    if (System.nanoTime() - refreshedNanos >= REFRESH_NANOS && refresh.tryLock()) {
      try {
        refreshedNanos = System.nanoTime();
        use(closed ? List.of() : replicas.get());
      } catch (JedisConnectionException e) {
        // Without a primary, the replicas that are known are the best there is.
      } finally {
        refresh.unlock();
      }
    }
    List<NodePool> working = inUse.stream().filter(pool -> !pool.isStale()).toList();
    return working.isEmpty()
        ? null
        : working.get(Math.floorMod(turn.getAndIncrement(), working.size()));
  }

  @Override
  public void close() {
    refresh.lock();
    try {
      closed = true;
      use(List.of());
    } finally {
      refresh.unlock();
    }
  }

  private void use(List<HostAndPort> addresses) {
    for (HostAndPort address : List.copyOf(pools.keySet())) {
      NodePool pool = requireNonNull(pools.get(address));
      if (!addresses.contains(address) || pool.isStale()) {
        pools.remove(address);
        pool.close();
      }
    }
    inUse = addresses.stream().map(address -> pools.computeIfAbsent(address, newPool)).toList();
  }
}
