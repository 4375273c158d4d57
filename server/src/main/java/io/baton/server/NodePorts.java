package io.baton.server;

import static io.baton.node.config.Directives.BIND;
import static io.baton.node.config.Directives.HTTP_PORT;
import static io.baton.node.config.Directives.PORT;
import static io.baton.node.config.ProcessDirectives.BIND_SOURCE_ADDR;
import static io.baton.node.config.ProcessDirectives.SOCKET_MARK_ID;
import static io.baton.node.config.ProcessDirectives.TCP_BACKLOG;
import static io.baton.node.config.ProcessDirectives.TCP_KEEPALIVE;
import static io.baton.node.config.ProcessDirectives.UNIXSOCKET;
import static io.baton.node.config.SecurityDirectives.TLS_PORT;

import io.baton.net.EventLoop;
import io.baton.net.HttpEndpoints;
import io.baton.net.HttpPort;
import io.baton.net.ServerPort;
import io.baton.net.SocketOptions;
import io.baton.node.config.Settings;
import io.baton.runtime.Link;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where a node listens, as its directives have it now. */
final class NodePorts implements Closeable {
  private final EventLoop loop;
  private final ServerPort plain;
  private final ServerPort encrypted;
  private final ServerPort bus;
  private @Nullable ServerPort unix;
  private @Nullable HttpPort http;

  /**
   * It stays as it was at the start, whatever becomes of the port that it was derived from. 0 is
   * none.
   */
  private final int busPort;

  /** It listens nowhere yet. */
  NodePorts(EventLoop loop, Settings settings, NodeTls tls) {
    this.loop = loop;
    plain = new ServerPort(loop);
    encrypted = new ServerPort(loop).secured(() -> tls.current().forClients());
    bus = new ServerPort(loop).secured(() -> tls.current().forBus());
    busPort = settings.isClustered() ? settings.busPort() : 0;
  }

  /** Takes the ports. Connections wait until {@link #accept}. */
  void open(Settings settings, HttpEndpoints pages) throws IOException {
    configure(settings);
    moveTo(settings);
    if (!settings.get(UNIXSOCKET).isEmpty()) {
      unix = UnixSocket.open(loop, settings);
    }
    if (settings.get(HTTP_PORT) != 0) {
      http = pages.serve(settings.get(BIND), settings.get(HTTP_PORT));
    }
  }

  void accept(Supplier<ServerPort.Taker> clients, Function<Link, Link.Listener> members) {
    plain.deal(clients);
    encrypted.deal(clients);
    if (unix != null) {
      unix.deal(clients);
    }
    bus.accept(members);
  }

  /** Sets the options of the sockets that come later. */
  void configure(Settings settings) throws IOException {
    String source = settings.get(BIND_SOURCE_ADDR);
    try {
      loop.setOptions(
          new SocketOptions(
              settings.get(TCP_KEEPALIVE),
              settings.get(TCP_BACKLOG),
              settings.get(SOCKET_MARK_ID).intValue(),
              source.isEmpty() ? null : InetAddress.getByName(source)));
    } catch (UnknownHostException e) {
      throw new IOException("bind-source-addr " + source + " is an unknown host", e);
    }
  }

  /** After a failure, it may listen in only some places. */
  void moveTo(Settings settings) throws IOException {
    List<String> hosts = settings.get(BIND);
    move(plain, hosts, settings.get(PORT), "");
    move(encrypted, hosts, settings.get(TLS_PORT), " (for TLS)");
    move(bus, hosts, busPort, " (the cluster bus)");
    if (http != null) {
      http.moveTo(hosts);
    }
  }

  /** For the log. */
  static String describe(Settings settings) {
    String ports =
        Stream.of(settings.get(PORT), settings.get(TLS_PORT))
            .filter(port -> port != 0)
            .map(String::valueOf)
            .collect(Collectors.joining(" and "));
    return Stream.of(ports.isEmpty() ? "" : "port " + ports, settings.get(UNIXSOCKET))
        .filter(place -> !place.isEmpty())
        .collect(Collectors.joining(" and "));
  }

  /** The others close with the loop. */
  @Override
  public void close() {
    if (http != null) {
      http.close();
    }
  }

  private static void move(ServerPort port, List<String> hosts, int number, String purpose)
      throws IOException {
    try {
      port.moveTo(number == 0 ? List.of() : hosts, number);
    } catch (IOException e) {
      throw new IOException(e.getMessage() + purpose, e);
    }
  }
}
