package io.baton.net;

import io.baton.runtime.Link;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.SocketProtocolFamily;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.BindException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnknownHostException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A TCP port held on some of the machine's addresses, or a Unix socket, until its loop is closed.
 */
public final class ServerPort {
  private static final InetAddress ANY_IPV4 = InetAddress.ofLiteral("0.0.0.0");
  private static final InetAddress ANY_IPV6 = InetAddress.ofLiteral("::");

  private final EventLoop loop;
  private final Map<SocketAddress, Channel> sockets = new HashMap<>();
  private volatile Set<InetAddress> addresses = Set.of();
  private @Nullable Consumer<Channel> receiver;
  private Supplier<@Nullable Tls> tls = () -> null;
  private int number;
  private int turn;

  /** A loop that serves accepted links, and what gives each its listener there. */
  public record Taker(EventLoop loop, Function<Link, Link.Listener> acceptor) {}

  /** One that listens nowhere until it is {@linkplain #moveTo moved}. */
  public ServerPort(EventLoop loop) {
    this.loop = loop;
  }

  /**
   * Takes the port. Connections wait until {@link #accept}. This blocks while it looks names up.
   *
   * @param hosts names or addresses; {@code *} is all of IPv4, {@code ::*} is all of IPv6, and one
   *     that starts with {@code -} is skipped if the machine does not have it
   * @throws IOException with a message that names the address and the cause
   */
  public static ServerPort bind(EventLoop loop, List<String> hosts, int port) throws IOException {
    var bound = new ServerPort(loop);
    bound.moveTo(hosts, port);
    return bound;
  }

  /** Makes a Unix socket at an absolute path where there is no file. Closing removes it. */
  public static ServerPort bind(EventLoop loop, Path socket) throws IOException {
    var bound = new ServerPort(loop);
    bound.listen(loop.unixServer(), loop.transport().addressOf(socket), socket.toString());
    return bound;
  }

  /**
   * Listens there instead, or nowhere without hosts. Links stay open. After a failure it may listen
   * in only some places.
   */
  public void moveTo(List<String> hosts, int port) throws IOException {
    addresses = resolve(hosts);
    List<InetSocketAddress> wanted =
        addresses.stream()
            .filter(address -> !isCoveredByWildcard(address))
            .map(address -> new InetSocketAddress(address, port))
            .toList();
    sockets.forEach(
        (address, socket) -> {
          if (!wanted.contains(address)) {
            socket.close().awaitUninterruptibly();
          }
        });
    sockets.keySet().retainAll(wanted);
    for (InetSocketAddress address : wanted) {
      if (!sockets.containsKey(address)) {
        listen(address);
      }
    }
  }

  /** The port's number, which the system has chosen if it was asked for 0. */
  public int number() {
    return number;
  }

  /** Gives each link the TLS that is supplied when it is accepted, if any is. */
  public ServerPort secured(Supplier<@Nullable Tls> current) {
    tls = current;
    return this;
  }

  /** Starts giving each new link to the acceptor, which answers with the link's listener. */
  public void accept(Function<Link, Link.Listener> acceptor) {
    deal(List.of(new Taker(loop, acceptor)));
  }

  /** Like {@link #accept}, for several loops that take turns. */
  public void deal(List<Taker> inTurn) {
    deal(
        () -> {
          turn = (turn + 1) % inTurn.size();
          return inTurn.get(turn);
        });
  }

  /** Like {@link #accept}, where each link goes to the loop that is supplied for it. */
  public void deal(Supplier<Taker> next) {
    receive(channel -> give(channel, next.get()));
  }

  /** Starts giving away each new socket as it is, for a protocol that Netty has a codec for. */
  void acceptSockets(Consumer<Channel> taker) {
    receive(channel -> loop.adopt(channel, () -> taker.accept(channel), () -> {}));
  }

  private void receive(Consumer<Channel> taker) {
    receiver = taker;
    sockets.values().forEach(socket -> socket.config().setAutoRead(true));
  }

  /** Gives the port up. The links that it accepted stay open. */
  public void close() {
    sockets.values().forEach(socket -> socket.close().awaitUninterruptibly());
  }

  private static Set<InetAddress> resolve(List<String> hosts) throws IOException {
    var addresses = new LinkedHashSet<InetAddress>();
    for (String host : hosts) {
      if (!host.startsWith("-")) {
        addresses.add(resolve(host));
      } else if (isAvailable(host.substring(1))) {
        addresses.add(resolve(host.substring(1)));
      }
    }
    if (addresses.isEmpty() && !hosts.isEmpty()) {
      throw new IOException("cannot listen: this machine has none of the addresses " + hosts);
    }
    return addresses;
  }

  private static InetAddress resolve(String host) throws IOException {
    try {
      return switch (host) {
        case "*" -> ANY_IPV4;
        case "::*" -> ANY_IPV6;
        default -> InetAddress.getByName(host);
      };
    } catch (UnknownHostException e) {
      throw new IOException("cannot listen on " + host + ": unknown host", e);
    }
  }

  private static boolean isAvailable(String host) {
    try (var probe = ServerSocketChannel.open()) {
      probe.bind(new InetSocketAddress(resolve(host), 0));
      return true;
    } catch (IOException | UnsupportedAddressTypeException e) {
      return false;
    }
  }

  /** Java's IPv6 wildcard always takes in IPv4 too; {@link #isWanted} makes up for that. */
  private boolean isCoveredByWildcard(InetAddress address) {
    if (addresses.contains(ANY_IPV6)) {
      return !address.equals(ANY_IPV6);
    }
    return address instanceof Inet4Address
        && !address.equals(ANY_IPV4)
        && addresses.contains(ANY_IPV4);
  }

  private boolean isWanted(InetAddress local) {
    return addresses.contains(local)
        || addresses.contains(local instanceof Inet4Address ? ANY_IPV4 : ANY_IPV6);
  }

  private void listen(InetSocketAddress address) throws IOException {
    InetAddress ip = address.getAddress();
    var family =
        ip instanceof Inet4Address ? SocketProtocolFamily.INET : SocketProtocolFamily.INET6;
    String where =
        ip.isAnyLocalAddress()
            ? "port " + address.getPort()
            : NetUtil.toSocketAddressString(NetUtil.toAddressString(ip), address.getPort());
    Channel socket = listen(loop.server(family), address, where);
    number = ((InetSocketAddress) socket.localAddress()).getPort();
    if (loop.options().mark() != 0) {
      loop.transport().mark(socket, loop.options().mark());
    }
  }

  private Channel listen(ServerBootstrap server, SocketAddress address, String where)
      throws IOException {
    // In two steps, since the bootstrap's own bind would make the loop's thread wait for itself.
    ChannelFuture step =
        server
            .option(ChannelOption.AUTO_READ, receiver != null)
            .option(ChannelOption.SO_BACKLOG, loop.options().backlog())
            .handler(new Doorkeeper())
            // Netty asks for one, though the doorkeeper passes it no socket.
            .childHandler(new ChannelInboundHandlerAdapter())
            .register()
            .awaitUninterruptibly();
    if (step.isSuccess()) {
      step =
          step.channel()
              .bind(address)
              .addListener(ChannelFutureListener.CLOSE_ON_FAILURE)
              .awaitUninterruptibly();
    }
    if (!step.isSuccess()) {
      var failure =
          new BindException("cannot listen on " + where + ": " + Failures.reason(step.cause()));
      failure.initCause(step.cause());
      throw failure;
    }
    sockets.put(address, step.channel());
    loop.addListening(step.channel());
    return step.channel();
  }

  private void give(Channel channel, Taker taker) {
    Tls security = tls.get();
    taker.loop.adopt(
        channel, () -> SocketLink.accept(taker.loop, channel, security, taker.acceptor), () -> {});
  }

  /** Gives each accepted socket away before any loop has polled it. */
  private final class Doorkeeper extends ChannelInboundHandlerAdapter {
    @Override
    public void channelRead(ChannelHandlerContext context, Object accepted) {
      var channel = (Channel) accepted;
      if (receiver != null
          && !loop.isHalted()
          && (channel.localAddress() instanceof InetSocketAddress local
              ? isWanted(local.getAddress())
              : !(channel instanceof SocketChannel))) {
        receiver.accept(channel);
      } else {
        channel.unsafe().closeForcibly();
      }
    }
  }
}
