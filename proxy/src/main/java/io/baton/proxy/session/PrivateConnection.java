package io.baton.proxy.session;

import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.RespWriter;
import io.baton.proxy.backend.Backend;
import io.baton.proxy.backend.ConnectionProfile;
import io.baton.remote.Connection;
import io.baton.runtime.Endpoint;
import org.jspecify.annotations.Nullable;

/**
 * A connection that one client has to itself, for what would hold up or confuse others. It is kept
 * for the client's next such command, when its password may no longer open another.
 */
final class PrivateConnection implements Backend.Watcher {
  private static final byte[] UNWATCH = RespWriter.encode("UNWATCH");

  private final Backend backend;
  private final boolean mayBlock;
  private @Nullable Connection connection;
  private @Nullable ConnectionProfile profile;

  private boolean released;
  private int awaitedSlot;
  private long blockMillis;

  PrivateConnection(Backend backend, boolean mayBlock) {
    this.backend = backend;
    this.mayBlock = mayBlock;
  }

  /** The present connection if it suits, and otherwise a new one in its place. */
  Connection to(Endpoint node, ConnectionProfile wanted) {
    if (connection == null || !leadsTo(node, wanted)) {
      close();
      connection = backend.connect(node, wanted);
      profile = wanted;
      backend.watch(this);
    }
    released = false;
    return connection;
  }

  /** Like {@link #to}, for a command that blocks on a slot: for so long, or with 0 for ever. */
  Connection waitOn(Endpoint node, ConnectionProfile wanted, int slot, long millis) {
    awaitedSlot = slot;
    blockMillis = millis;
    return to(node, wanted);
  }

  boolean leadsTo(@Nullable Endpoint node, ConnectionProfile wanted) {
    return connection != null
        && connection.isUsable()
        && connection.node().equals(node)
        && wanted.equals(profile);
  }

  /** Changes the connection's profile in place, so that its watches stay. */
  void change(ConnectionProfile wanted) {
    Connection changed = connection;
    if (changed == null || profile == null || changed.isClosed()) {
      return;
    }
    for (byte[] request : wanted.changesFrom(profile)) {
      changed.call(
          request,
          reply -> {
            if (reply instanceof Reply.Failure(String error)) {
              changed.abort(error);
            }
          },
          _ -> {});
    }
    profile = wanted;
  }

  /** Drops the connection's watches, and keeps it for its client's next ones. */
  void release() {
    if (connection != null && !connection.isClosed() && !released) {
      connection.call(UNWATCH, _ -> {}, _ -> {});
    }
    released = true;
  }

  /** Has the node answer the command under way if it can do so without blocking, and close. */
  void endOutput() {
    if (connection != null && !connection.isIdle()) {
      connection.endOutput();
    }
  }

  boolean isBusy() {
    return connection != null && !connection.isIdle();
  }

  void close() {
    backend.unwatch(this);
    if (connection != null) {
      connection.close();
      connection = null;
    }
  }

  @Override
  public void timePassed(long millis) {
    Connection watched = connection;
    if (watched == null) {
      return;
    }

    // A blocked command may be silent until its time is up, unless its node has lost the slot and
    // should have redirected it.
    if (!mayBlock
        || !watched.isReady()
        || (!watched.isIdle() && !watched.node().equals(backend.routes().primaryOf(awaitedSlot)))) {
      watched.timePassed(millis, backend.timeoutMillis());
    } else if (blockMillis > 0) {
      watched.timePassed(millis, Math.max(blockMillis, blockMillis + backend.timeoutMillis()));
    }
  }
}
