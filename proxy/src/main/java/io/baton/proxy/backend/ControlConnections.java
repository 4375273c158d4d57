package io.baton.proxy.backend;

import io.baton.protocol.peer.InfoFields;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.RespWriter;
import io.baton.runtime.Endpoint;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Asks nodes the proxy's own questions, on connections that no client's command can hold up. */
public final class ControlConnections {
  private static final long TIMEOUT_MILLIS = 1500;

  private final SharedConnections connections;
  private final SharedConnections.Pool pool;

  ControlConnections(Backend backend, List<String> credentials) {
    connections = new SharedConnections(backend, TIMEOUT_MILLIS);
    pool = connections.of(ConnectionProfile.ANONYMOUS.withCredentials(credentials)).join();
  }

  /** Every failure arrives as an error reply. */
  public CompletableFuture<Reply> ask(Endpoint node, String... command) {
    return Queries.ask(pool.to(node), RespWriter.encode(command));
  }

  /** Who a node is, and where it stands in its replication stream. Empty if it does not say. */
  public CompletableFuture<InfoFields> replicationOf(Endpoint node) {
    return ask(node, "INFO", "server", "replication").thenApply(Frames::info);
  }

  /** How much of the replication stream a node has, or -1 if it is not in step or does not say. */
  CompletableFuture<Long> offsetOf(Endpoint node) {
    return ask(node, "INFO", "replication")
        .thenApply(Frames::info)
        .thenApply(
            info ->
                info.isPrimary() || info.isFollowing() ? info.number("master_repl_offset") : -1);
  }

  SharedConnections connections() {
    return connections;
  }
}
