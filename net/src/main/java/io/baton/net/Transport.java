package io.baton.net;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.ServerChannel;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketProtocolFamily;
import io.netty.channel.socket.nio.NioChannelOption;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.nio.channels.spi.SelectorProvider;
import jdk.net.ExtendedSocketOptions;

/** The ways to wait for sockets, and the options that every socket gets. */
enum Transport {
  EPOLL,
  NIO;

  private static final int KEEPALIVE_IDLE_SECONDS = 300;

  /** Makes a channel writable exactly when the kernel has taken all that it was given. */
  private static final WriteBufferWaterMark WRITABLE_WHEN_EMPTY = new WriteBufferWaterMark(1, 1);

  static Transport best() {
    return Epoll.isAvailable() ? EPOLL : NIO;
  }

  EventLoopGroup newLoop(String threadName) {
    IoHandlerFactory handlers =
        this == EPOLL ? StayingInEpoll.newFactory() : NioIoHandler.newFactory();
    return new MultiThreadIoEventLoopGroup(
        1, new DefaultThreadFactory(threadName, Thread.NORM_PRIORITY), handlers);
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

  void configure(Channel channel, RecvByteBufAllocator reads) {
    var config = channel.config();
    config.setAllocator(PooledByteBufAllocator.DEFAULT);
    config.setRecvByteBufAllocator(reads);
    config.setWriteBufferWaterMark(WRITABLE_WHEN_EMPTY);
    config.setOption(ChannelOption.ALLOW_HALF_CLOSURE, true);
    config.setOption(ChannelOption.TCP_NODELAY, true);
    config.setOption(ChannelOption.SO_KEEPALIVE, true);
    config.setOption(
        this == EPOLL
            ? EpollChannelOption.TCP_KEEPIDLE
            : NioChannelOption.of(ExtendedSocketOptions.TCP_KEEPIDLE),
        KEEPALIVE_IDLE_SECONDS);
  }
}
