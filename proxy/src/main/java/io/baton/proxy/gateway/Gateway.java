package io.baton.proxy.gateway;

import static java.util.Objects.requireNonNull;

import io.baton.net.EventLoop;
import io.baton.net.HttpEndpoints;
import io.baton.net.HttpEndpoints.Page;
import io.baton.net.HttpPort;
import io.baton.net.Metrics;
import io.baton.net.Ports;
import io.baton.net.ServerPort;
import io.baton.net.SystemClock;
import io.baton.proxy.LoopFaults;
import io.baton.proxy.admission.DescriptorLimit;
import io.baton.proxy.backend.ProxyEnvironment;
import io.baton.proxy.memory.BufferBudget;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.helpers.NOPLogger;

/** A gateway, running in this JVM on a thread of its own. */
public final class Gateway implements AutoCloseable {
  private final GatewayOptions options;
  private final Logger log;
  private final LoopFaults faults;
  private final EventLoop loop;
  private final Tunnels tunnels;
  private @Nullable HttpPort http;
  private @Nullable ServerPort clients;
  private volatile boolean warm;

  private Gateway(GatewayOptions options, Logger log) {
    this.options = options;
    this.log = log;
    this.faults = new LoopFaults(log);
    this.loop = new EventLoop("baton-gateway", faults);
    var environment =
        new ProxyEnvironment(
            loop,
            loop,
            loop.dialer(options.access()::tls),
            new SystemClock(),
            new SplittableRandom(),
            log);
    this.tunnels =
        new Tunnels(
            environment,
            options,
            BufferBudget.ofThisProcess(),
            DescriptorLimit.ofGateway(options.maxConnections(), log));
  }

  /** Takes the ports. The group need not be up yet. */
  public static Gateway start(GatewayOptions options, Logger log) throws IOException {
    options.check();
    return open(options, log);
  }

  /** A silent gateway on loopback, for a warm-up. */
  public static Gateway startOnAnyPort(Endpoint seed) throws IOException {
    return open(
        GatewayOptions.of(new Endpoint(Ports.HOST, 0), List.of(seed)), NOPLogger.NOP_LOGGER);
  }

  private static Gateway open(GatewayOptions options, Logger log) throws IOException {
    var gateway = new Gateway(options, log);
    try {
      gateway.open();
      return gateway;
    } catch (IOException e) {
      gateway.close();
      throw e;
    }
  }

  public int port() {
    return requireNonNull(clients).number();
  }

  /** From now on {@code /ready} answers as {@code /health} does. */
  public void markWarm() {
    warm = true;
  }

  /** Waits for ever, unless the gateway meets a fault. */
  public void await() throws IOException, InterruptedException {
    faults.await();
  }

  /** Fails the health check, stops accepting, and waits until every connection is closed. */
  public void drain() throws InterruptedException {
    requireNonNull(clients).close();
    var ended = new CountDownLatch(1);
    loop.execute(
        () -> {
          var _ = tunnels.stop().thenRun(ended::countDown);
        });
    ended.await();
  }

  @Override
  public void close() {
    if (http != null) {
      http.close();
    }
    loop.close();
  }

  private void open() throws IOException {
    ServerPort port =
        ServerPort.bind(loop, List.of(options.bind()), options.port()).secured(options::listening);
    clients = port;
    if (options.httpPort() != 0) {
      http =
          new HttpEndpoints(
                  loop,
                  Map.of(
                      "/health",
                      this::health,
                      "/ready",
                      () -> warm ? health() : Page.WARMING_UP,
                      "/metrics",
                      this::metrics))
              .serve(List.of(options.bind()), options.httpPort());
    }
    loop.execute(
        () -> {
          port.accept(tunnels::admit);
          tunnels.watch();
        });
    log.info("Listening on {}:{}", options.bind(), options.port());
  }

  private Page health() {
    Tunnels.Status status = tunnels.status();
    return new Page(
        status.lastError().isEmpty(),
        "primary %s\nconnections %s\ndraining %s"
            .formatted(
                status.lastError().isEmpty()
                    ? status.primary()
                    : "none (" + status.lastError() + ")",
                status.connections(),
                status.draining()));
  }

  private Page metrics() {
    Tunnels.Status status = tunnels.status();
    return new Page(
        Metrics.ofProcess()
            .gauge(
                "gateway_up",
                "1 while a primary can be reached.",
                status.lastError().isEmpty() ? 1 : 0)
            .gauge("gateway_connections", "Open connections.", status.connections())
            .gauge(
                "gateway_draining_connections",
                "Connections to a former primary.",
                (double) status.draining())
            .counter(
                "gateway_switches", "Times that another primary was found.", status.switches()));
  }
}
