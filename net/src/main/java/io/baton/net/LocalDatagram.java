package io.baton.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.channel.epoll.Epoll;
import io.netty.channel.unix.DomainSocketAddress;
import io.netty.channel.unix.Socket;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;

/** Sends a message to a Unix datagram socket, as systemd and syslog take them. The JDK cannot. */
public final class LocalDatagram {
  private LocalDatagram() {}

  /** It never waits. A name that begins with {@code @} is in Linux's abstract namespace. */
  public static void send(String name, String message) throws IOException {
    if (!Epoll.isAvailable()) {
      throw new IOException("this works only on Linux");
    }
    byte[] bytes = message.getBytes(UTF_8);
    Socket socket = Socket.newSocketDomainDgram();
    try (Arena arena = Arena.ofConfined()) {
      socket.connect(new DomainSocketAddress(name.replaceFirst("^@", "\0")));
      if (socket.sendAddress(
              arena.allocateFrom(ValueLayout.JAVA_BYTE, bytes).address(), 0, bytes.length)
          == 0) {
        throw new IOException(name + " is not keeping up");
      }
    } finally {
      socket.close();
    }
  }
}
