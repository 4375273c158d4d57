package io.baton.proxy.gateway;

import io.baton.protocol.resp.FrameScanner;
import io.baton.proxy.memory.BufferBudget;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import io.baton.runtime.Scheduler;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One client's connection, joined to its own connection to a node. Bytes pass unchanged, and are
 * only counted as requests and replies.
 */
final class Tunnel {
  /** Past this, the side that sends has to wait. */
  private static final long MAX_UNSENT_BYTES = 256 * 1024;

  /** How long a connection that is due to close may wait for replies that it is still owed. */
  private static final long GRACE_MILLIS = 5000;

  private final Scheduler scheduler;
  private final Endpoint node;
  private final Link client;
  private final Link server;
  private final Consumer<Tunnel> onEnd;
  private final BufferBudget.Share.Account account;
  private final FrameScanner requests = new FrameScanner();
  private final FrameScanner replies = new FrameScanner();
  private Scheduler.@Nullable Timer drainTimer;
  private long repliesOwed;
  private boolean closing;

  Tunnel(
      Scheduler scheduler,
      Endpoint node,
      Link client,
      Link server,
      BufferBudget.Share memory,
      Consumer<Tunnel> onEnd) {
    this.account = memory.open(() -> client.unsentBytes() + server.unsentBytes(), this::evict);
    this.scheduler = scheduler;
    this.node = node;
    this.client = client;
    this.server = server;
    this.onEnd = onEnd;
  }

  /** Takes over both links. {@code early} is what the client has sent so far. */
  void open(byte[] early, boolean inputEnded) {
    var fromClient = new FromClient();
    client.handOver(fromClient);
    server.handOver(new FromServer());
    client.setReading(true);
    fromClient.received(early, 0, early.length);
    if (inputEnded) {
      server.endOutput();
    }
  }

  boolean isDraining() {
    return drainTimer != null;
  }

  /** Drains the connection if it leads elsewhere, and keeps it if its node is the primary again. */
  void primaryIs(Endpoint primary, DrainPolicy policy) {
    if (!primary.equals(node) && drainTimer == null) {
      drain(policy);
    } else if (primary.equals(node) && drainTimer != null && !closing) {
      drainTimer.cancel();
      drainTimer = null;
    }
  }

  private void drain(DrainPolicy policy) {
    drainTimer = scheduler.schedule(policy.timeoutMillis(), () -> review(policy));
  }

  private void review(DrainPolicy policy) {
    Scheduler.Timer expired = drainTimer;
    var _ =
        policy
            .keeps(node)
            .thenAccept(
                keeps -> {
                  if (!Objects.equals(expired, drainTimer)) {
                    return;
                  }
                  if (keeps) {
                    drain(policy);
                  } else {
                    beginClosing();
                  }
                });
  }

  /** Takes no further request, and closes once the replies that are owed are through. */
  void beginClosing() {
    if (closing) {
      return;
    }
    if (drainTimer != null) {
      drainTimer.cancel();
    }
    closing = true;
    drainTimer = scheduler.schedule(GRACE_MILLIS, this::close);
    closeIfDue();
  }

  private void closeIfDue() {
    if (closing && repliesOwed == 0 && requests.isBetweenFrames() && replies.isBetweenFrames()) {
      close();
    }
  }

  private void evict() {
    client.abort();
    server.abort();
    close();
  }

  private void close() {
    account.close();
    if (drainTimer != null) {
      drainTimer.cancel();
      drainTimer = null;
    }
    client.close();
    server.close();
    onEnd.accept(this);
  }

  private void pass(byte[] bytes, int offset, int length, Link from, Link to) {
    to.write(bytes, offset, length);
    to.flush();
    account.recount();
    if (to.unsentBytes() > MAX_UNSENT_BYTES) {
      from.setReading(false);
    }
  }

  private final class FromClient implements Link.Listener {
    /** A connection that is closing passes on no further request, so none is run unanswered. */
    @Override
    public void received(byte[] bytes, int offset, int length) {
      int end = offset + length;
      int at = offset;
      while (at < end && !(closing && requests.isBetweenFrames())) {
        int next = requests.scan(bytes, at, end);
        repliesOwed += next == FrameScanner.INCOMPLETE ? 0 : 1;
        at = next == FrameScanner.INCOMPLETE ? end : next;
      }
      pass(bytes, offset, at - offset, client, server);
    }

    /** The node answers what it has got, and then closes. */
    @Override
    public boolean inputEnded() {
      server.endOutput();
      return true;
    }

    @Override
    public void drained() {
      server.setReading(true);
    }

    @Override
    public void closed(String reason) {
      close();
    }
  }

  private final class FromServer implements Link.Listener {
    /**
     * A RESP2 subscriber gets messages that look like replies, so the count is kept from going
     * below zero.
     */
    @Override
    public void received(byte[] bytes, int offset, int length) {
      int end = offset + length;
      for (int at = replies.scan(bytes, offset, end);
          at != FrameScanner.INCOMPLETE;
          at = replies.scan(bytes, at, end)) {
        repliesOwed -= repliesOwed > 0 && !replies.isPush() ? 1 : 0;
      }
      pass(bytes, offset, length, server, client);
      closeIfDue();
    }

    @Override
    public void drained() {
      client.setReading(true);
    }

    @Override
    public void closed(String reason) {
      close();
    }
  }
}
