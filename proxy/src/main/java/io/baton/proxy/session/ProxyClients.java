package io.baton.proxy.session;

import io.baton.proxy.backend.Backend;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;

/** The clients of all threads. Only a client's own thread may touch it. */
public final class ProxyClients {
  private final int limit;
  private final boolean protectedMode;
  private final CommandBindings commands;
  private final List<ProxySessions> threads = new CopyOnWriteArrayList<>();
  private final AtomicInteger count = new AtomicInteger();
  private final AtomicLong lastId = new AtomicLong();

  /** {@code proxyInfo} gives the lines of INFO's section on the proxy. */
  public ProxyClients(int limit, boolean protectedMode, Supplier<String> proxyInfo) {
    this.limit = limit;
    this.protectedMode = protectedMode;
    this.commands = new CommandBindings(proxyInfo);
  }

  public ProxySessions addThread(Backend backend) {
    var sessions = new ProxySessions(backend, this, protectedMode);
    threads.add(sessions);
    return sessions;
  }

  public int count() {
    return count.get();
  }

  CommandBindings commands() {
    return commands;
  }

  /** Counts a new client, and returns whether there is room for it. */
  boolean enter() {
    return count.incrementAndGet() <= limit;
  }

  void leave() {
    count.decrementAndGet();
  }

  long nextId() {
    return lastId.incrementAndGet();
  }

  /** Shows each client to a visitor on its own thread, and gives the findings on the caller's. */
  <T> CompletableFuture<List<T>> visit(
      Backend caller, Function<ProxySession, Optional<T>> visitor) {
    List<CompletableFuture<List<T>>> parts = new ArrayList<>();
    for (ProxySessions thread : threads) {
      parts.add(
          CompletableFuture.supplyAsync(
              () -> thread.open().stream().map(visitor).flatMap(Optional::stream).toList(),
              thread.backend().environment().executor()));
    }
    return Futures.all(parts)
        .thenApplyAsync(
            lists -> lists.stream().flatMap(List::stream).toList(),
            caller.environment().executor());
  }
}
