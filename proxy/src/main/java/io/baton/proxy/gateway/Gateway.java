package io.baton.proxy.gateway;

import static java.util.Objects.requireNonNull;

import io.baton.net.EventLoop;
import io.baton.net.HttpEndpoints;
import io.baton.net.HttpEndpoints.Page;
import io.baton.net.HttpPort;
import io.baton.net.Metrics;
import io.baton.net.Ports;
import io.baton.net.ServerPort;
import io.baton.protocol.resp.RespWriter;
import io.baton.proxy.LoopFaults;
import io.baton.proxy.memory.BufferBudget;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.helpers.NOPLogger;

/** A gateway, running in this JVM on a thread of its own. */
public final class Gateway implements AutoCloseable {
  private static final long WATCH_MILLIS = 250;

  /** Shorter than the two seconds after which common clients give up, so they see the error. */
  private static final long SEARCH_MILLIS = 1500;

  /** The watch gives every node of a large group its time to answer. */
  private static final long WATCH_SEARCH_MILLIS = 5000;

  private final GatewayOptions options;
  private final Logger log;
  private final LoopFaults faults;
  private final EventLoop loop;
  private final BufferBudget.Share memory;
  private final KnownNodes knownNodes;
  private final Set<Tunnel> tunnels = new HashSet<>();
  private @Nullable HttpPort http;
  private @Nullable Endpoint primary;
  private String lastError = "no node has been asked yet";
  private int arriving;
  private long loggedDraining;
  private long switches;
  private int port;
  private volatile boolean warm;

  private Gateway(GatewayOptions options, Logger log) {
    this.options = options;
    this.log = log;
    this.faults = new LoopFaults(log);
    this.loop = new EventLoop("baton-gateway", faults);
    this.memory = BufferBudget.ofThisProcess().shareFor(loop);
    this.knownNodes = new KnownNodes(options, this::switchTo);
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
    return port;
  }

  /** From now on {@code /ready} answers as {@code /health} does. */
  public void markWarm() {
    warm = true;
  }

  /** Waits for ever, unless the gateway meets a fault. */
  public void await() throws IOException, InterruptedException {
    faults.await();
  }

  @Override
  public void close() {
    if (http != null) {
      http.close();
    }
    loop.close();
  }

  private void open() throws IOException {
    ServerPort clients =
        ServerPort.bind(loop, List.of(options.bind()), options.port()).secured(options::listening);
    port = clients.number();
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
          clients.accept(this::admit);
          watch();
        });
    log.info("Listening on {}:{}", options.bind(), options.port());
  }

  private Page health() {
    return new Page(
        lastError.isEmpty(),
        "primary %s\nconnections %s\ndraining %s"
            .formatted(
                lastError.isEmpty() ? primary : "none (" + lastError + ")",
                tunnels.size(),
                draining()));
  }

  private Page metrics() {
    return new Page(
        new Metrics()
            .gauge("gateway_up", "1 while a primary can be reached.", lastError.isEmpty() ? 1 : 0)
            .gauge("gateway_connections", "Open connections.", tunnels.size())
            .gauge(
                "gateway_draining_connections",
                "Connections to a former primary.",
                (double) draining())
            .counter("gateway_switches", "Times that another primary was found.", switches));
  }

  private long draining() {
    return tunnels.stream().filter(Tunnel::isDraining).count();
  }

  private void switchTo(Endpoint leader) {
    switches += primary == null ? 0 : 1;
    primary = leader;
    lastError = "";
    tunnels.forEach(tunnel -> tunnel.primaryIs(leader, options.drainTimeout()));
    loggedDraining = draining();
    log.info("The primary is {}; {} connections are draining", leader, loggedDraining);
  }

  /** Notices a switch even if no client connects, so that draining begins. */
  private void watch() {
    new PrimarySearch(loop, options.access(), knownNodes, WATCH_SEARCH_MILLIS, new Watch()).begin();
  }

  private Link.Listener admit(Link client) {
    var arrival = new Arrival(client);
    if (arriving + tunnels.size() >= options.maxConnections()) {
      refuse(client, "ERR max number of clients reached");
    } else {
      arriving++;
      arrival.search();
    }
    return arrival;
  }

  private static void refuse(Link client, String error) {
    var reply = new RespWriter(client::write);
    reply.error(error);
    reply.flush();
    client.close();
  }

  private final class Watch implements PrimarySearch.Outcome {
    @Override
    public void found(Endpoint leader, Link link) {
      link.close();
      primary = leader;
      lastError = "";
      if (loggedDraining > 0 && draining() == 0) {
        loggedDraining = 0;
        log.info("No connection is draining any more");
      }
      loop.schedule(WATCH_MILLIS, Gateway.this::watch);
    }

    @Override
    public void failed(String cause) {
      if (!cause.equals(lastError)) {
        log.warn("No primary can be reached; the last try was {}", cause);
      }
      lastError = cause;
      watch();
    }
  }

  /** A client that waits for its link to the primary. Only its first bytes are read meanwhile. */
  private final class Arrival implements Link.Listener, PrimarySearch.Outcome {
    private final Link client;
    private final ByteArrayOutputStream early = new ByteArrayOutputStream();
    private @Nullable PrimarySearch search;

    Arrival(Link client) {
      this.client = client;
    }

    void search() {
      knownNodes.takeTurn();
      search = new PrimarySearch(loop, options.access(), knownNodes, SEARCH_MILLIS, this);
      search.begin();
    }

    @Override
    public void received(byte[] bytes, int offset, int length) {
      early.write(bytes, offset, length);
      EventLoop.setReading(client, false);
    }

    @Override
    public void closed(String reason) {
      arriving--;
      requireNonNull(search).cancel();
    }

    @Override
    public void found(Endpoint leader, Link server) {
      arriving--;
      var tunnel = new Tunnel(loop, leader, client, server, memory, tunnels::remove);
      tunnels.add(tunnel);
      tunnel.open(early.toByteArray());
    }

    @Override
    public void failed(String cause) {
      arriving--;
      refuse(client, "MASTERDOWN The gateway cannot reach a primary; its last try was " + cause);
    }
  }
}
