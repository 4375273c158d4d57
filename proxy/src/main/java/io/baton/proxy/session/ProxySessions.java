package io.baton.proxy.session;

import io.baton.protocol.command.KeyPositions;
import io.baton.protocol.peer.Maintenance;
import io.baton.protocol.resp.Request;
import io.baton.proxy.admission.DefaultUserProbe;
import io.baton.proxy.backend.Backend;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;

/** The clients of one thread, and what they share. */
public final class ProxySessions {
  private static final long MAX_OUTPUT_BYTES = 1L << 30;
  private static final long MAX_SUBSCRIBER_OUTPUT_BYTES = 32L << 20;

  private final Backend backend;
  private final ProxyClients all;
  private final DefaultUserProbe probe;
  private final Set<ProxySession> open = new LinkedHashSet<>();
  private final Request request = new Request();
  private final KeyPositions keyPositions = new KeyPositions();

  ProxySessions(Backend backend, ProxyClients all, boolean protectedMode) {
    this.backend = backend;
    this.all = all;
    this.probe =
        new DefaultUserProbe(
            backend.scheduler(),
            backend.environment().dialer(),
            backend.topology()::candidates,
            protectedMode);
  }

  public Link.Listener admit(Link link) {
    boolean full = !all.enter();
    var session = new ProxySession(this, link, all.nextId());
    open.add(session);
    if (full) {
      session.endWith("ERR max number of clients reached");
    }
    return session;
  }

  /**
   * Tells each client to move to the stable address, or else closes it as soon as it has no
   * unfinished request, reply or transaction.
   */
  public void drain(Optional<Endpoint> stable) {
    var notices = new Maintenance(backend.environment().random());
    List.copyOf(open).forEach(session -> session.drain(notices, stable));
  }

  List<ProxySession> open() {
    return List.copyOf(open);
  }

  ProxyClients all() {
    return all;
  }

  DefaultUserProbe probe() {
    return probe;
  }

  public Backend backend() {
    return backend;
  }

  CommandBindings commands() {
    return all.commands();
  }

  Logger log() {
    return backend.environment().log();
  }

  Request request() {
    return request;
  }

  KeyPositions keyPositions() {
    return keyPositions;
  }

  /**
   * A subscriber's limit is lower. A slow reader's replies stop when its requests are no longer
   * read, but messages keep coming.
   */
  long maxOutputBytes(boolean subscriber) {
    return subscriber ? MAX_SUBSCRIBER_OUTPUT_BYTES : MAX_OUTPUT_BYTES;
  }

  void ended(ProxySession session) {
    open.remove(session);
    all.leave();
  }
}
