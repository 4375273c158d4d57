package io.baton.net;

import io.baton.protocol.peer.Credentials;
import io.baton.runtime.Dialer;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** How a tool reaches nodes: as whom, and with TLS or without. */
public record Access(Credentials credentials, @Nullable Tls tls) {
  public static final Access OPEN = new Access(Credentials.NONE, null);

  /** Whether it shows nodes a password or a certificate. */
  public boolean hasCredentials() {
    return !credentials.isEmpty() || (tls != null && tls.hasIdentity());
  }

  /** Its links log in first. */
  public Dialer dialer(EventLoop loop) {
    return credentials.presentedBy(loop.dialer(() -> tls));
  }

  /** Connects without logging in. The timeout limits that, and every read. */
  public Socket open(Endpoint endpoint, Duration timeout) throws IOException {
    int millis = Math.toIntExact(timeout.toMillis());
    var socket = new Socket();
    try {
      socket.setTcpNoDelay(true);
      socket.setSoTimeout(millis);
      socket.connect(new InetSocketAddress(endpoint.host(), endpoint.port()), millis);
      return tls == null ? socket : tls.secure(socket, endpoint);
    } catch (IOException e) {
      socket.close();
      throw new IOException("cannot connect to " + endpoint + ": " + e.getMessage(), e);
    }
  }
}
