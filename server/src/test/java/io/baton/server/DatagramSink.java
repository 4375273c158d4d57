package io.baton.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.channel.epoll.Epoll;
import io.netty.channel.unix.DomainSocketAddress;
import io.netty.channel.unix.Socket;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;

/** Stands in for systemd or syslog. */
public final class DatagramSink implements Closeable {
  private final Socket socket;

  public DatagramSink(Path path) throws IOException {
    Epoll.ensureAvailability();
    socket = Socket.newSocketDomainDgram();
    socket.bind(new DomainSocketAddress(path.toString()));
  }

  /** The next message, or empty if none has come. */
  public String poll() throws IOException {
    ByteBuffer buffer = ByteBuffer.allocateDirect(4096);
    return UTF_8.decode(buffer.limit(socket.recv(buffer, 0, buffer.capacity()))).toString();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
