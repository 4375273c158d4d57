package io.baton.proxy.gateway;

import io.baton.net.Access;
import io.baton.net.Tls;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How to run a gateway.
 *
 * @param httpPort 0 for none
 * @param seeds any nodes of the group, or all of the proxies
 * @param proxies whether the seeds are proxies, which take new connections in turn
 * @param drainTimeout null for 30 seconds, or as long as a former primary forwards
 * @param access for asking a node its role. Clients log in by themselves
 * @param listening the TLS that clients must speak, if any
 * @param protectedMode whether it refuses the clients that a node in protected mode would
 */
public record GatewayOptions(
    String bind,
    int port,
    int httpPort,
    List<Endpoint> seeds,
    boolean proxies,
    @Nullable Duration drainTimeout,
    int maxConnections,
    Access access,
    @Nullable Tls listening,
    boolean protectedMode) {
  public static final int DEFAULT_MAX_CONNECTIONS = 10_000;

  private static final int MAX_PORT = 65_535;

  /** Without a password or TLS. */
  public GatewayOptions(
      String bind,
      int port,
      int httpPort,
      List<Endpoint> seeds,
      boolean proxies,
      @Nullable Duration drainTimeout,
      int maxConnections) {
    this(
        bind,
        port,
        httpPort,
        seeds,
        proxies,
        drainTimeout,
        maxConnections,
        Access.OPEN,
        null,
        /* protectedMode= */ true);
  }

  /** A gateway on its defaults. */
  public static GatewayOptions of(Endpoint address, List<Endpoint> seeds) {
    return new GatewayOptions(
        address.host(), address.port(), 0, seeds, false, null, DEFAULT_MAX_CONNECTIONS);
  }

  void check() throws IOException {
    if (port < 1 || port > MAX_PORT || httpPort < 0 || httpPort > MAX_PORT) {
      throw new IOException("a port must be between 1 and " + MAX_PORT);
    }
    if (maxConnections < 1) {
      throw new IOException("--max-connections must be at least 1");
    }
    if (seeds.isEmpty() || seeds.contains(new Endpoint(bind, port))) {
      throw new IOException("--seed must name a node, and not the gateway itself");
    }
  }
}
