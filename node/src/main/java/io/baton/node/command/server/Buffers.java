package io.baton.node.command.server;

import io.baton.cluster.Cluster;
import io.baton.cluster.link.LinkReport;
import io.baton.node.aof.AppendOnlyFile;
import io.baton.node.client.Connection;
import io.baton.node.client.Connections;
import io.baton.node.replication.Replica;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What waits to be sent to other nodes, or to be written to the append-only file. */
public record Buffers(Connections connections, AppendOnlyFile file, @Nullable Cluster cluster) {
  boolean hasReplicas() {
    return replicas().findAny().isPresent();
  }

  long replicaBytes() {
    return replicas().mapToLong(client -> client.output().unsentBytes()).sum();
  }

  long busBytes() {
    return cluster == null ? 0 : cluster.links().stream().mapToLong(LinkReport::unsentBytes).sum();
  }

  long appendOnlyFileBytes() {
    return file.figures().unwrittenBytes();
  }

  private Stream<Connection> replicas() {
    return connections.all().stream().filter(client -> client.stream() instanceof Replica);
  }
}
