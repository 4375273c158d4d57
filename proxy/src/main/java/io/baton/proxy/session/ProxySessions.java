package io.baton.proxy.session;

import io.baton.protocol.command.KeyPositions;
import io.baton.protocol.resp.Request;
import io.baton.proxy.backend.Backend;
import io.baton.runtime.Link;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;

/** The clients of one thread, and what they share. */
public final class ProxySessions {
  private static final long MAX_OUTPUT_BYTES = 1L << 30;
  private static final long MAX_SUBSCRIBER_OUTPUT_BYTES = 32L << 20;

  private final Backend backend;
  private final CommandBindings commands;
  private final Logger log;
  private final Runnable onEnd;
  private final Set<ProxySession> open = new HashSet<>();
  private final Request request = new Request();
  private final KeyPositions keyPositions = new KeyPositions();

  /** {@code onEnd} runs for each client that leaves. */
  public ProxySessions(Backend backend, CommandBindings commands, Logger log, Runnable onEnd) {
    this.backend = backend;
    this.commands = commands;
    this.log = log;
    this.onEnd = onEnd;
  }

  public Link.Listener admit(Link link, long id) {
    var session = new ProxySession(this, link, id);
    open.add(session);
    return session;
  }

  /** Closes each connection as soon as it has no unfinished request, reply or transaction. */
  public void drain() {
    List.copyOf(open).forEach(ProxySession::drain);
  }

  Backend backend() {
    return backend;
  }

  CommandBindings commands() {
    return commands;
  }

  Logger log() {
    return log;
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
    onEnd.run();
  }
}
