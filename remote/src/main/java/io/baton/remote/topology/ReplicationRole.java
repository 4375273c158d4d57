package io.baton.remote.topology;

import io.baton.protocol.resp.Reply;
import io.baton.runtime.Endpoint;
import java.util.List;

/** The reply to ROLE. */
public sealed interface ReplicationRole {
  /** A primary, with the replicas that are connected to it. */
  record Primary(List<Endpoint> replicas) implements ReplicationRole {}

  /** A replica. Its primary's port is 0 while it does not know whom to follow. */
  record Replica(Endpoint primary) implements ReplicationRole {}

  /** Throws an {@link IllegalArgumentException} if the reply has another form. */
  static ReplicationRole parse(Reply reply) {
    try {
      List<Reply> fields = reply.asList();
      return fields.get(0).asText().equals("master")
          ? new Primary(
              fields.get(2).asList().stream().map(row -> endpoint(row.asList(), 0)).toList())
          : new Replica(endpoint(fields, 1));
    } catch (IllegalStateException | IndexOutOfBoundsException | NumberFormatException e) {
      throw new IllegalArgumentException("its answer to ROLE makes no sense", e);
    }
  }

  private static Endpoint endpoint(List<Reply> fields, int at) {
    return new Endpoint(fields.get(at).asText(), (int) fields.get(at + 1).asLong());
  }
}
