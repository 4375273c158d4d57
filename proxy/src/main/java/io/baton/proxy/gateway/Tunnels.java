package io.baton.proxy.gateway;

import io.baton.protocol.resp.RespWriter;
import io.baton.proxy.admission.DefaultUserProbe;
import io.baton.proxy.backend.ProxyEnvironment;
import io.baton.proxy.memory.BufferBudget;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import io.baton.runtime.Scheduler;
import java.io.ByteArrayOutputStream;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/** A gateway's clients, each joined to the primary, and its watch on who that is. */
public final class Tunnels {
  private static final long WATCH_MILLIS = 250;

  /** Shorter than the two seconds after which common clients give up, so they see the error. */
  private static final long SEARCH_MILLIS = 1500;

  /** The watch gives every node of a large group its time to answer. */
  private static final long WATCH_SEARCH_MILLIS = 5000;

  private final GatewayOptions options;
  private final ProxyEnvironment environment;
  private final Scheduler scheduler;
  private final Logger log;
  private final BufferBudget.Share memory;
  private final int maxConnections;
  private final KnownNodes knownNodes;
  private final DefaultUserProbe probe;
  private final DrainPolicy drainPolicy;
  private final Set<Tunnel> tunnels = new LinkedHashSet<>();
  private @Nullable Endpoint primary;
  private String lastError = "no node has been asked yet";
  private int arriving;
  private long loggedDraining;
  private long switches;
  private @Nullable CompletableFuture<Void> stopped;

  /** What the health page and the metrics show. The error is empty while a primary is reached. */
  record Status(
      @Nullable Endpoint primary,
      String lastError,
      int connections,
      long draining,
      long switches) {}

  public Tunnels(
      ProxyEnvironment environment,
      GatewayOptions options,
      BufferBudget budget,
      int maxConnections) {
    this.options = options;
    this.environment = environment;
    this.scheduler = environment.scheduler();
    this.log = environment.log();
    this.memory = budget.shareFor(environment.executor());
    this.maxConnections = maxConnections;
    this.knownNodes = new KnownNodes(options, this::switchTo);
    this.drainPolicy = new DrainPolicy(environment, options);
    this.probe =
        new DefaultUserProbe(
            scheduler, environment.dialer(), knownNodes::candidates, options.protectedMode());
  }

  Status status() {
    return new Status(
        primary, stopped == null ? lastError : "stopping", tunnels.size(), draining(), switches);
  }

  private long draining() {
    return tunnels.stream().filter(Tunnel::isDraining).count();
  }

  private void switchTo(Endpoint leader) {
    switches += primary == null ? 0 : 1;
    primary = leader;
    lastError = "";
    tunnels.forEach(tunnel -> tunnel.primaryIs(leader, drainPolicy));
    loggedDraining = draining();
    log.info("The primary is {}; {} connections are draining", leader, loggedDraining);
  }

  /** Notices a switch even if no client connects, so that draining begins. */
  public void watch() {
    new PrimarySearch(
            environment,
            options.access().credentials(),
            knownNodes,
            WATCH_SEARCH_MILLIS,
            new Watch())
        .begin();
  }

  /**
   * Closes each connection between two commands. A client that sends its unanswered commands again
   * then runs none twice.
   */
  public CompletableFuture<Void> stop() {
    var end = new CompletableFuture<Void>();
    stopped = end;
    log.info("Closing {} connections", arriving + tunnels.size());
    List.copyOf(tunnels).forEach(Tunnel::beginClosing);
    endIfStopped();
    return end;
  }

  private void ended(Tunnel tunnel) {
    tunnels.remove(tunnel);
    endIfStopped();
  }

  private void turnedAway() {
    arriving--;
    endIfStopped();
  }

  private void endIfStopped() {
    if (stopped != null && arriving == 0 && tunnels.isEmpty()) {
      stopped.complete(null);
    }
  }

  public Link.Listener admit(Link client) {
    var arrival = new Arrival(client);
    if (arriving + tunnels.size() >= maxConnections) {
      refuse(client, "ERR max number of clients reached");
    } else {
      arriving++;
      arrival.begin();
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
      scheduler.schedule(WATCH_MILLIS, Tunnels.this::watch);
    }

    @Override
    public void failed(String cause) {
      if (!cause.equals(lastError)) {
        log.warn("No primary can be reached: {}", cause);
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
    private boolean inputEnded;
    private boolean gone;

    Arrival(Link client) {
      this.client = client;
    }

    void begin() {
      if (probe.mayDeny(client.remote())) {
        probe.ask(client.remote(), this::screened);
      } else {
        search();
      }
    }

    private void screened(DefaultUserProbe.Verdict verdict) {
      if (gone) {
        return;
      }
      switch (verdict) {
        case LOGGED_IN, NEEDS_PASSWORD -> search();
        case UNKNOWN -> failed(lastError.isEmpty() ? "no node has answered" : lastError);
        case DENIED -> {
          refuse(client, DefaultUserProbe.DENIED);
          turnedAway();
        }
      }
    }

    private void search() {
      knownNodes.takeTurn();
      search =
          new PrimarySearch(
              environment, options.access().credentials(), knownNodes, SEARCH_MILLIS, this);
      search.begin();
    }

    @Override
    public void received(byte[] bytes, int offset, int length) {
      early.write(bytes, offset, length);
      client.setReading(false);
    }

    @Override
    public boolean inputEnded() {
      inputEnded = true;
      return early.size() > 0;
    }

    @Override
    public void closed(String reason) {
      turnedAway();
      gone = true;
      if (search != null) {
        search.cancel();
      }
    }

    @Override
    public void found(Endpoint leader, Link server) {
      arriving--;
      var tunnel = new Tunnel(scheduler, leader, client, server, memory, Tunnels.this::ended);
      tunnels.add(tunnel);
      tunnel.open(early.toByteArray(), inputEnded);
      if (stopped != null) {
        tunnel.beginClosing();
      }
    }

    @Override
    public void failed(String cause) {
      refuse(client, "MASTERDOWN The gateway cannot reach a primary: " + cause);
      turnedAway();
    }
  }
}
