package io.baton.net;

import io.baton.runtime.Link;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.SocketProtocolFamily;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.BindException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A TCP port held on some of the machine's addresses, until its loop is closed. */
public final class ServerPort {
  private static final InetAddress ANY_IPV4 = InetAddress.ofLiteral("0.0.0.0");
  private static final InetAddress ANY_IPV6 = InetAddress.ofLiteral("::");

  private final EventLoop loop;
  private final Set<InetAddress> addresses;
  private final List<Channel> sockets = new ArrayList<>();
  private @Nullable Consumer<Channel> receiver;
  private Supplier<@Nullable Tls> tls = () -> null;
  private int number;
  private int turn;

  /** A loop that serves accepted links, and what gives each its listener there. */
  public record Taker(EventLoop loop, Function<Link, Link.Listener> acceptor) {}

  private ServerPort(EventLoop loop, Set<InetAddress> addresses) {
    this.loop = loop;
    this.addresses = addresses;
  }

  /**
   * Takes the port. Connections wait until {@link #accept}. This blocks, so it is not for the
   * loop's thread.
   *
   * @param hosts names or addresses; {@code *} is all of IPv4, {@code ::*} is all of IPv6, and one
   *     that starts with {@code -} is skipped if the machine does not have it
   * @throws IOException with a message that names the address and the cause
   */
  public static ServerPort bind(EventLoop loop, List<String> hosts, int port) throws IOException {
    var bound = new ServerPort(loop, resolve(hosts));
    for (InetAddress address : bound.listeningAddresses()) {
      bound.listen(address, port);
    }
    return bound;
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

  private List<InetAddress> listeningAddresses() {
    return addresses.stream().filter(address -> !isCoveredByWildcard(address)).toList();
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
    sockets.forEach(socket -> socket.config().setAutoRead(true));
  }

  /** Gives the port up. The links that it accepted stay open. */
  public void close() {
    sockets.forEach(socket -> socket.close().awaitUninterruptibly());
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
    if (addresses.isEmpty()) {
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

  private void listen(InetAddress address, int port) throws IOException {
    var family =
        address instanceof Inet4Address ? SocketProtocolFamily.INET : SocketProtocolFamily.INET6;
    var binding =
        loop.server(family)
            .option(ChannelOption.AUTO_READ, false)
            .handler(new Doorkeeper())
            // Netty asks for one, though the doorkeeper passes it no socket.
            .childHandler(new ChannelInboundHandlerAdapter())
            .bind(address, port)
            .awaitUninterruptibly();
    if (!binding.isSuccess()) {
      String where =
          address.isAnyLocalAddress()
              ? "port " + port
              : NetUtil.toSocketAddressString(NetUtil.toAddressString(address), port);
      var failure =
          new BindException("cannot listen on " + where + ": " + Failures.reason(binding.cause()));
      failure.initCause(binding.cause());
      throw failure;
    }
    number = ((InetSocketAddress) binding.channel().localAddress()).getPort();
    sockets.add(binding.channel());
    loop.addListening(binding.channel());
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
          && channel.localAddress() instanceof InetSocketAddress local
          && isWanted(local.getAddress())) {
        receiver.accept(channel);
      } else {
        channel.unsafe().closeForcibly();
      }
    }
  }
}
