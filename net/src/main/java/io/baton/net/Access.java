package io.baton.net;

import io.baton.protocol.peer.Credentials;
import io.baton.remote.blocking.Connector;
import io.baton.runtime.Dialer;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.net.Socket;
import org.jspecify.annotations.Nullable;

/** How a tool reaches nodes: as whom, and with TLS or without. */
public record Access(Credentials credentials, @Nullable Tls tls) implements Connector {
  public static final Access OPEN = new Access(Credentials.NONE, null);

  /** Whether it shows nodes a password or a certificate. */
  public boolean hasCredentials() {
    return !credentials.isEmpty() || (tls != null && tls.hasIdentity());
  }

  /** Its links log in first. */
  public Dialer dialer(EventLoop loop) {
    return credentials.presentedBy(loop.dialer(() -> tls));
  }

  @Override
  public Socket secure(Socket socket, Endpoint node) throws IOException {
    return tls == null ? socket : tls.secure(socket, node);
  }
}
