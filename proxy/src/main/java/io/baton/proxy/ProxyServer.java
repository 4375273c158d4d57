package io.baton.proxy;

import static java.util.Objects.requireNonNull;

import io.baton.net.EventLoop;
import io.baton.net.HttpEndpoints;
import io.baton.net.HttpEndpoints.Page;
import io.baton.net.HttpPort;
import io.baton.net.Metrics;
import io.baton.net.Ports;
import io.baton.net.ServerPort;
import io.baton.net.SystemClock;
import io.baton.protocol.Version;
import io.baton.proxy.admission.DescriptorLimit;
import io.baton.proxy.backend.Backend;
import io.baton.proxy.backend.ProxyEnvironment;
import io.baton.proxy.memory.BufferBudget;
import io.baton.proxy.session.ProxyClients;
import io.baton.proxy.session.ProxySessions;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.helpers.NOPLogger;

/** A proxy, running in this JVM on threads of its own. */
public final class ProxyServer implements AutoCloseable {
  private static final long DRAIN_POLL_MILLIS = 10;

  private final ProxyOptions options;
  private final Logger log;
  private final LoopFaults faults;
  private final List<Worker> workers = new ArrayList<>();
  private final ProxyClients clients;

  /** All that the workers have recorded up to the last scrape. */
  private final Histogram latencies = new Histogram(/* numberOfSignificantValueDigits= */ 2);

  private @Nullable ServerPort port;
  private @Nullable HttpPort http;
  private volatile boolean draining;
  private volatile boolean warm;

  private record Worker(EventLoop loop, Backend backend, ProxySessions sessions) {}

  private ProxyServer(ProxyOptions options, Logger log) {
    this.options = options;
    this.log = log;
    this.faults = new LoopFaults(log);
    BufferBudget budget = BufferBudget.ofThisProcess();
    List<EventLoop> loops =
        IntStream.rangeClosed(1, options.threads())
            .mapToObj(i -> new EventLoop("baton-proxy-" + i, faults))
            .toList();
    clients =
        new ProxyClients(
            DescriptorLimit.ofProxy(options.maxClients(), log),
            options.protectedMode(),
            this::info);
    for (EventLoop loop : loops) {
      var environment =
          new ProxyEnvironment(
              loop,
              loop,
              loop.dialer(options.backend()::tls),
              new SystemClock(),
              new SplittableRandom(),
              log);
      var backend = new Backend(environment, options.backend(), budget);
      workers.add(new Worker(loop, backend, clients.addThread(backend)));
    }
  }

  /** Takes the ports, and asks the nodes once. They need not be up yet. */
  public static ProxyServer start(ProxyOptions options, Logger log) throws IOException {
    options.check();
    return open(options, log);
  }

  /** A silent proxy on loopback, for a warm-up. */
  public static ProxyServer startOnAnyPort(Endpoint seed) throws IOException {
    return open(ProxyOptions.of(new Endpoint(Ports.HOST, 0), List.of(seed)), NOPLogger.NOP_LOGGER);
  }

  private static ProxyServer open(ProxyOptions options, Logger log) throws IOException {
    var proxy = new ProxyServer(options, log);
    try {
      proxy.open();
      return proxy;
    } catch (IOException e) {
      proxy.close();
      throw e;
    }
  }

  public int port() {
    return requireNonNull(port).number();
  }

  /** From now on {@code /ready} answers as {@code /health} does. */
  public void markWarm() {
    warm = true;
  }

  /** Waits for ever, unless the proxy meets a fault. */
  public void await() throws IOException, InterruptedException {
    faults.await();
  }

  /**
   * Fails the health check, stops accepting, and closes each connection between replies. Returns
   * when all are closed, or the drain timeout is over.
   */
  public void drain() throws InterruptedException {
    draining = true;
    log.info("Draining {} connections", clients.count());
    requireNonNull(port).close();
    long deadline = System.nanoTime() + options.drainTimeout().toNanos();
    while (clients.count() > 0 && System.nanoTime() < deadline) {
      workers.forEach(
          worker -> worker.loop.execute(() -> worker.sessions.drain(options.announced())));
      Thread.sleep(DRAIN_POLL_MILLIS);
    }
  }

  @Override
  public void close() {
    if (http != null) {
      http.close();
    }
    workers.forEach(worker -> worker.loop.close());
  }

  private void open() throws IOException {
    Backend first = workers.getFirst().backend;
    EventLoop firstLoop = workers.getFirst().loop;
    ServerPort bound =
        ServerPort.bind(firstLoop, List.of(options.bind()), options.port())
            .secured(options::listening);
    port = bound;
    if (options.httpPort() != 0) {
      http =
          new HttpEndpoints(
                  firstLoop,
                  Map.of(
                      "/health",
                      () -> health(first),
                      "/ready",
                      () -> warm ? health(first) : Page.WARMING_UP,
                      "/metrics",
                      () -> metrics(first)))
              .serve(List.of(options.bind()), options.httpPort());
    }
    List<CompletableFuture<String>> errors = workers.stream().map(ProxyServer::query).toList();
    errors.stream()
        .map(CompletableFuture::join)
        .filter(cause -> !cause.isEmpty())
        .distinct()
        .forEach(cause -> log.warn("No node can be reached yet; the last try was {}", cause));
    List<ServerPort.Taker> takers =
        workers.stream()
            .map(worker -> new ServerPort.Taker(worker.loop, worker.sessions::admit))
            .toList();
    firstLoop.execute(() -> bound.deal(takers));
    log.info("Listening on {}:{} with {} threads", options.bind(), options.port(), workers.size());
  }

  private static CompletableFuture<String> query(Worker worker) {
    return CompletableFuture.completedFuture(worker.backend)
        .thenComposeAsync(Backend::start, worker.loop)
        .thenApplyAsync(_ -> worker.backend.topology().lastError(), worker.loop);
  }

  private Page health(Backend backend) {
    String lastError = draining ? "draining" : backend.topology().lastError();
    return new Page(
        lastError.isEmpty(),
        (lastError.isEmpty() ? "serving" : lastError) + "\nconnections " + clients.count());
  }

  private Page metrics(Backend first) {
    boolean up = !draining && first.topology().lastError().isEmpty();
    workers.forEach(worker -> latencies.add(worker.backend.latencies().getIntervalHistogram()));
    return new Page(
        Metrics.ofProcess()
            .gauge("proxy_up", "1 while it serves.", up ? 1 : 0)
            .gauge("proxy_connections", "Open connections of clients.", clients.count())
            .gauge(
                "proxy_draining_connections",
                "Connections left since it was told to stop.",
                draining ? clients.count() : 0)
            .durations(
                "proxy_node_duration_seconds",
                "How long nodes took to answer a sample of the requests.",
                latencies));
  }

  private String info() {
    return "proxy_version:%s\r\nproxy_threads:%s\r\nproxy_connected_clients:%s\r\nproxy_read_from:%s\r\n"
        .formatted(
            Version.BATON,
            workers.size(),
            clients.count(),
            options.backend().readFrom().name().toLowerCase(Locale.ROOT));
  }
}
