package io.baton.node.command.server;

import io.baton.cluster.Cluster;
import io.baton.cluster.link.LinkReport;
import io.baton.node.aof.AppendOnlyFile;
import io.baton.node.client.Connections;
import io.baton.node.replication.Replica;
import org.jspecify.annotations.Nullable;

/** What waits to be sent to other nodes, or to be written to the append-only file. */
public record Buffers(Connections connections, AppendOnlyFile file, @Nullable Cluster cluster) {
  long replicaBytes() {
    return connections.all().stream()
        .filter(client -> client.stream() instanceof Replica)
        .mapToLong(client -> client.output().unsentBytes())
        .sum();
  }

  long busBytes() {
    return cluster == null ? 0 : cluster.links().stream().mapToLong(LinkReport::unsentBytes).sum();
  }

  long appendOnlyFileBytes() {
    return file.figures().unwrittenBytes();
  }
}
