package io.baton.remote.blocking;

import io.baton.protocol.peer.Credentials;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;

/** How a {@link RespClient} reaches nodes: as whom, and over what. */
public interface Connector {
  /** Plain TCP, without logging in. */
  Connector PLAIN = () -> Credentials.NONE;

  Credentials credentials();

  /** Puts TLS, if any, over a connected socket. */
  default Socket secure(Socket socket, Endpoint node) throws IOException {
    return socket;
  }

  /** Connects without logging in. The timeout limits that, and every read. */
  default Socket open(Endpoint node, Duration timeout) throws IOException {
    int millis = Math.toIntExact(timeout.toMillis());
    var socket = new Socket();
    try {
      socket.setTcpNoDelay(true);
      socket.setSoTimeout(millis);
      socket.connect(new InetSocketAddress(node.host(), node.port()), millis);
      return secure(socket, node);
    } catch (IOException e) {
      socket.close();
      throw new IOException("cannot connect to " + node + ": " + e.getMessage(), e);
    }
  }
}
