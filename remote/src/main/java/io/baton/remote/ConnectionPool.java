package io.baton.remote;

import io.baton.protocol.resp.Reply;
import io.baton.runtime.Dialer;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Scheduler;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Gives each command a connection to itself, so that one that blocks holds up no other. It keeps
 * one idle connection to each node for a while.
 */
public final class ConnectionPool {
  private static final long IDLE_MILLIS = 20_000;

  private final Dialer dialer;
  private final Scheduler scheduler;
  private final long replyMillis;
  private final Set<Pooled> open = new LinkedHashSet<>();
  private final Map<Endpoint, Pooled> idle = new HashMap<>();
  private boolean closed;

  /** A command fails if it has no reply within {@code replyMillis}. */
  public ConnectionPool(Dialer dialer, Scheduler scheduler, long replyMillis) {
    this.dialer = dialer;
    this.scheduler = scheduler;
    this.replyMillis = replyMillis;
  }

  /** Runs one of the two callbacks later, unless the pool is closed. The reply may be an error. */
  public void call(
      Endpoint node,
      byte[] request,
      Consumer<Reply> onReply,
      Consumer<ConnectionFailure> onFailure) {
    if (!closed) {
      Pooled reused = idle.remove(node);
      (reused == null ? new Pooled(node) : reused).call(request, onReply, onFailure);
    }
  }

  /** No callback runs after this. */
  public void close() {
    closed = true;
    List.copyOf(open).forEach(Pooled::close);
  }

  private final class Pooled implements Connection.Listener {
    private final Connection connection;
    private Scheduler.Timer deadline = () -> {};

    Pooled(Endpoint node) {
      connection = new Connection(dialer, scheduler, node, Handshake.NONE, this);
      open.add(this);
    }

    void call(byte[] request, Consumer<Reply> onReply, Consumer<ConnectionFailure> onFailure) {
      setDeadline(replyMillis, () -> connection.abort("no reply in " + replyMillis / 1000 + " s"));
      connection.call(
          request,
          reply -> {
            release();
            onReply.accept(reply);
          },
          onFailure);
    }

    @Override
    public void failed(ConnectionFailure failure) {
      close();
    }

    private void release() {
      if (idle.putIfAbsent(connection.node(), this) == null) {
        setDeadline(IDLE_MILLIS, this::close);
      } else {
        close();
      }
    }

    private void setDeadline(long millis, Runnable action) {
      deadline.cancel();
      deadline = scheduler.schedule(millis, action);
    }

    private void close() {
      deadline.cancel();
      connection.close();
      open.remove(this);
      idle.remove(connection.node(), this);
    }
  }
}
