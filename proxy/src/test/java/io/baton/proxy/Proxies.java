package io.baton.proxy;

import io.baton.runtime.Endpoint;
import io.baton.server.Servers;
import java.io.IOException;
import java.util.List;
import org.slf4j.helpers.NOPLogger;

/** Starts proxies in this JVM, which close with a test's servers. */
public final class Proxies {
  private Proxies() {}

  /** A proxy on its defaults. */
  public static Endpoint start(Servers servers, Endpoint seed) throws IOException {
    Endpoint address = Servers.freeEndpoint();
    start(servers, ProxyOptions.of(address, List.of(seed)));
    return address;
  }

  public static ProxyServer start(Servers servers, ProxyOptions options) throws IOException {
    return servers.own(ProxyServer.start(options, NOPLogger.NOP_LOGGER));
  }
}
