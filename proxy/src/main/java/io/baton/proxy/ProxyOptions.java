package io.baton.proxy;

import io.baton.net.Tls;
import io.baton.proxy.backend.BackendOptions;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How to run a proxy.
 *
 * @param httpPort 0 for none
 * @param listening the TLS that clients must speak, if any
 * @param protectedMode whether it refuses the clients that a node in protected mode would
 * @param announced the stable address to which it sends its clients when it drains
 */
public record ProxyOptions(
    String bind,
    int port,
    int httpPort,
    int threads,
    int maxClients,
    Duration drainTimeout,
    BackendOptions backend,
    @Nullable Tls listening,
    boolean protectedMode,
    Optional<Endpoint> announced) {
  public static final int DEFAULT_PORT = 6380;
  public static final int DEFAULT_MAX_CLIENTS = 50_000;
  public static final Duration DEFAULT_DRAIN_TIMEOUT = Duration.ofSeconds(25);
  public static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(20);

  private static final int MAX_PORT = 65_535;
  private static final int MAX_THREADS = 256;

  /** Without TLS. */
  public ProxyOptions(
      String bind,
      int port,
      int httpPort,
      int threads,
      int maxClients,
      Duration drainTimeout,
      BackendOptions backend) {
    this(
        bind,
        port,
        httpPort,
        threads,
        maxClients,
        drainTimeout,
        backend,
        null,
        /* protectedMode= */ true,
        Optional.empty());
  }

  /** Each thread has connections of its own to every node, so more than a few are rarely better. */
  public static int defaultThreads() {
    return Math.min(4, Runtime.getRuntime().availableProcessors());
  }

  /** A proxy on its defaults. */
  public static ProxyOptions of(Endpoint address, List<Endpoint> seeds) {
    return new ProxyOptions(
        address.host(),
        address.port(),
        0,
        defaultThreads(),
        DEFAULT_MAX_CLIENTS,
        DEFAULT_DRAIN_TIMEOUT,
        new BackendOptions(
            seeds, List.of(), BackendOptions.ReadFrom.PRIMARY, DEFAULT_TIMEOUT.toMillis()));
  }

  void check() throws IOException {
    require(
        port >= 1 && port <= MAX_PORT && httpPort >= 0 && httpPort <= MAX_PORT,
        "a port must be between 1 and " + MAX_PORT);
    require(
        threads >= 1 && threads <= MAX_THREADS, "--threads must be between 1 and " + MAX_THREADS);
    require(maxClients >= 1, "--max-clients must be at least 1");
    require(backend.timeoutMillis() >= 100, "--timeout must be at least 100ms");
    require(
        !backend.seeds().isEmpty() && !backend.seeds().contains(new Endpoint(bind, port)),
        "--seed must name a node, and not the proxy itself");
  }

  private static void require(boolean condition, String refusal) throws IOException {
    if (!condition) {
      throw new IOException(refusal);
    }
  }
}
