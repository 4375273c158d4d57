package io.baton.net;

import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.util.NetUtil;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Dials TCP endpoints. Names are looked up on other threads, since the system's resolver blocks.
 */
final class SocketDialer {
  private static final int RESOLVER_THREADS = 4;
  private static final int MAX_WAITING_LOOKUPS = 4096;
  private static final int MAX_PORT = 65535;

  private final EventLoop loop;
  private final ThreadPoolExecutor resolver =
      new ThreadPoolExecutor(
          RESOLVER_THREADS,
          RESOLVER_THREADS,
          10,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(MAX_WAITING_LOOKUPS),
          Thread.ofPlatform().daemon().name("baton-resolver-", 1).factory());

  SocketDialer(EventLoop loop) {
    this.loop = loop;
    resolver.allowCoreThreadTimeOut(true);
  }

  Link dial(Endpoint endpoint, @Nullable Tls tls, Link.Listener listener) {
    var link = SocketLink.dialling(loop, endpoint, tls, listener);
    InetAddress literal = NetUtil.createInetAddressFromIpAddressString(endpoint.host());
    if (endpoint.host().isEmpty() || endpoint.port() < 1 || endpoint.port() > MAX_PORT) {
      link.fail("not an address: " + endpoint);
    } else if (literal != null) {
      // Connect only after this turn's replies are sent: held clients may be waiting for their
      // redirects.
      loop.schedule(0, () -> connect(link, literal, endpoint.port()));
    } else {
      try {
        resolver.execute(() -> resolve(link, endpoint));
      } catch (RejectedExecutionException e) {
        link.fail("too many host names are waiting to be looked up");
      }
    }
    return link;
  }

  private void resolve(SocketLink link, Endpoint endpoint) {
    try {
      InetAddress address = InetAddress.getByName(endpoint.host());
      loop.execute(() -> connect(link, address, endpoint.port()));
    } catch (UnknownHostException e) {
      loop.execute(() -> link.fail("unknown host " + endpoint.host()));
    }
  }

  private void connect(SocketLink link, InetAddress address, int port) {
    if (link.isClosed()) {
      return;
    }
    var attach =
        new ChannelInitializer<>() {
          @Override
          protected void initChannel(Channel channel) {
            link.attach(channel);
          }
        };
    InetAddress source = loop.options().source();
    boolean bound =
        source != null && (source instanceof Inet4Address) == (address instanceof Inet4Address);
    var connecting =
        loop.client()
            .handler(attach)
            .connect(
                new InetSocketAddress(address, port),
                bound ? new InetSocketAddress(source, 0) : null);
    var _ =
        connecting.addListener(
            result -> {
              // A socket that could not even be created is reported on a thread of Netty's.
              if (!result.isSuccess()) {
                loop.execute(() -> link.fail(Failures.reason(result.cause())));
              }
            });
  }

  void close() {
    resolver.shutdownNow();
  }
}
