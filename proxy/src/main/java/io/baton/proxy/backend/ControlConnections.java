package io.baton.proxy.backend;

import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.RespWriter;
import io.baton.runtime.Endpoint;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Asks nodes the proxy's own questions, on connections that no client's command can hold up. */
public final class ControlConnections {
  private static final long TIMEOUT_MILLIS = 1500;

  private final SharedConnections connections;
  private final ConnectionProfile profile;

  ControlConnections(Backend backend, List<String> credentials) {
    connections = new SharedConnections(backend, TIMEOUT_MILLIS);
    profile = ConnectionProfile.ANONYMOUS.withCredentials(credentials);
  }

  /** Every failure arrives as an error reply. */
  public CompletableFuture<Reply> ask(Endpoint node, String... command) {
    return Queries.ask(connections.to(node, profile), RespWriter.encode(command));
  }

  /** How much of the replication stream a node has, or -1 if it is not in step or does not say. */
  public CompletableFuture<Long> offsetOf(Endpoint node) {
    return ask(node, "INFO", "replication")
        .thenApply(Frames::infoFields)
        .thenApply(
            info -> {
              String offset = info.getOrDefault("master_repl_offset", "");
              boolean inStep = info.getOrDefault("master_link_status", "up").equals("up");
              return inStep && offset.matches("\\d{1,18}") ? Long.parseLong(offset) : -1;
            });
  }

  SharedConnections connections() {
    return connections;
  }
}
