package io.baton.node.replication;

import io.baton.node.access.User;
import io.baton.node.config.SecurityDirectives;
import io.baton.node.config.Settings;
import io.baton.protocol.peer.Credentials;
import io.baton.runtime.Dialer;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;

/** Dials another node's client port, and logs in there as primaryauth says. */
record PeerDialer(Settings settings, Dialer network) implements Dialer {
  @Override
  public Link dial(Endpoint endpoint, Link.Listener listener) {
    String user = settings.get(SecurityDirectives.PRIMARYUSER);
    String password = settings.get(SecurityDirectives.PRIMARYAUTH);
    // With a name, a password can be given out before any node asks for it.
    return new Credentials(user.isEmpty() ? User.DEFAULT_NAME : user, password)
        .presentedBy(network)
        .dial(endpoint, listener);
  }
}
