package io.baton.net;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelException;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.ServerChannel;
import io.netty.channel.SingleThreadIoEventLoop;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.channel.epoll.EpollServerDomainSocketChannel;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.SocketProtocolFamily;
import io.netty.channel.socket.nio.NioChannelOption;
import io.netty.channel.socket.nio.NioServerDomainSocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.channel.unix.DomainSocketAddress;
import io.netty.channel.unix.IntegerUnixChannelOption;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.spi.SelectorProvider;
import java.nio.file.Path;
import java.util.concurrent.Executor;
import jdk.net.ExtendedSocketOptions;

/** The ways to wait for sockets, and the options that every socket gets. */
enum Transport {
  EPOLL,
  NIO;

  /** Linux takes no more. */
  private static final int MAX_KEEPALIVE_SECONDS = 32_767;

  /** A silent peer is given up after twice the time that is configured. */
  private static final int KEEPALIVE_PROBES = 3;

  private static final int SOL_SOCKET = 1;
  private static final int SO_MARK = 36;

  /** Makes a channel writable exactly when the kernel has taken all that it was given. */
  private static final WriteBufferWaterMark WRITABLE_WHEN_EMPTY = new WriteBufferWaterMark(1, 1);

  static Transport best() {
    return Epoll.isAvailable() ? EPOLL : NIO;
  }

  /** {@code onPoll} runs each time that the loop polls its sockets. */
  EventLoopGroup newLoop(String threadName, Runnable onPoll) {
    IoHandlerFactory handlers =
        this == EPOLL ? StayingInEpoll.newFactory() : NioIoHandler.newFactory();
    return new MultiThreadIoEventLoopGroup(
        1, new DefaultThreadFactory(threadName, Thread.NORM_PRIORITY), handlers) {
      @Override
      protected IoEventLoop newChild(
          Executor executor, IoHandlerFactory factory, Object... arguments) {
        return new SingleThreadIoEventLoop(this, executor, factory) {
          @Override
          protected int runIo() {
            onPoll.run();
            return super.runIo();
          }
        };
      }
    };
  }

  Bootstrap client() {
    ChannelFactory<Channel> sockets =
        () -> this == EPOLL ? new EpollSocketChannel() : new NioSocketChannel();
    return new Bootstrap().channelFactory(sockets);
  }

  ServerBootstrap server(SocketProtocolFamily family) {
    ChannelFactory<ServerChannel> sockets =
        () ->
            this == EPOLL
                ? new EpollServerSocketChannel(family)
                : new NioServerSocketChannel(SelectorProvider.provider(), family);
    return new ServerBootstrap().channelFactory(sockets).option(ChannelOption.SO_REUSEADDR, true);
  }

  ServerBootstrap unixServer() {
    ChannelFactory<ServerChannel> sockets =
        () ->
            this == EPOLL
                ? new EpollServerDomainSocketChannel()
                : new NioServerDomainSocketChannel();
    return new ServerBootstrap().channelFactory(sockets);
  }

  SocketAddress addressOf(Path socket) {
    return this == EPOLL
        ? new DomainSocketAddress(socket.toString())
        : UnixDomainSocketAddress.of(socket);
  }

  /** Marks a listening socket's packets, and those of the sockets that it accepts. */
  void mark(Channel socket, int mark) throws IOException {
    if (this != EPOLL) {
      throw new IOException("only Linux marks sockets");
    }
    try {
      socket.config().setOption(new IntegerUnixChannelOption("SO_MARK", SOL_SOCKET, SO_MARK), mark);
    } catch (ChannelException e) {
      throw new IOException("cannot mark a socket, which takes CAP_NET_ADMIN", e);
    }
  }

  void configure(Channel channel, RecvByteBufAllocator reads, SocketOptions options) {
    var config = channel.config();
    config.setAllocator(PooledByteBufAllocator.DEFAULT);
    config.setRecvByteBufAllocator(reads);
    config.setWriteBufferWaterMark(WRITABLE_WHEN_EMPTY);
    config.setOption(ChannelOption.ALLOW_HALF_CLOSURE, true);
    if (channel instanceof SocketChannel) {
      config.setOption(ChannelOption.TCP_NODELAY, true);
      keepAlive(config, Math.min(options.keepAliveSeconds(), MAX_KEEPALIVE_SECONDS));
    }
  }

  private void keepAlive(ChannelConfig config, int seconds) {
    if (seconds == 0) {
      return;
    }
    config.setOption(ChannelOption.SO_KEEPALIVE, true);
    config.setOption(
        option(EpollChannelOption.TCP_KEEPIDLE, ExtendedSocketOptions.TCP_KEEPIDLE), seconds);
    config.setOption(
        option(EpollChannelOption.TCP_KEEPINTVL, ExtendedSocketOptions.TCP_KEEPINTERVAL),
        Math.max(1, seconds / KEEPALIVE_PROBES));
    config.setOption(
        option(EpollChannelOption.TCP_KEEPCNT, ExtendedSocketOptions.TCP_KEEPCOUNT),
        KEEPALIVE_PROBES);
  }

  private ChannelOption<Integer> option(ChannelOption<Integer> epoll, SocketOption<Integer> nio) {
    return this == EPOLL ? epoll : NioChannelOption.of(nio);
  }
}
