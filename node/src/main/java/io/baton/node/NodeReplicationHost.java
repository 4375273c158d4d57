package io.baton.node;

import io.baton.cluster.membership.Member;
import io.baton.cluster.model.NodeId;
import io.baton.node.config.Directives;
import io.baton.node.pubsub.Topic;
import io.baton.node.replication.ReplicaLabels;
import io.baton.node.replication.ReplicationHost;
import io.baton.node.replication.ReplicationLink;
import io.baton.node.replication.SyncHost;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import java.util.List;

/** Gives replication what it needs from the role and the clients. */
final class NodeReplicationHost implements ReplicationHost {
  private final Parts parts;

  NodeReplicationHost(Parts parts) {
    this.parts = parts;
  }

  @Override
  public List<String> identity() {
    return parts.cluster == null
        ? List.of(
            "baton-run-id",
            parts.runId,
            "baton-priority",
            parts.settings.get(Directives.REPLICA_PRIORITY).toString())
        : List.of("set-cluster-node-id", parts.cluster.topology().myself().id().hex());
  }

  @Override
  public boolean readsRecords(ReplicaLabels replica) {
    if (parts.cluster == null) {
      return true;
    }
    Member member =
        NodeId.isValid(replica.nodeId)
            ? parts.cluster.topology().member(new NodeId(replica.nodeId))
            : null;
    return member != null && member.isBaton();
  }

  @Override
  public boolean isSealed() {
    return parts.cluster == null
        ? parts.standalone.switchovers().isSealed()
        : parts.cluster.failover().isSealed();
  }

  @Override
  public boolean isRecovering() {
    return parts.cluster == null
        ? parts.roleState.isRecovering()
        : parts.cluster.failover().isRecovering();
  }

  @Override
  public SyncHost sync() {
    return parts.sync;
  }

  @Override
  public void fed() {
    if (parts.cluster != null) {
      parts.cluster.failover().fed();
    }
  }

  @Override
  public void following() {
    parts.routesChanged();
  }

  @Override
  public boolean redirected(Endpoint successor) {
    if (parts.cluster == null) {
      parts.standalone.group().follow(successor);
    }
    return parts.cluster == null;
  }

  @Override
  public void published(boolean sharded, byte[] channel, byte[] payload) {
    parts.pubSub.deliver(Topic.channel(sharded, channel), payload);
  }

  @Override
  public Runnable list(Link link, ReplicationLink reader) {
    return parts.acceptor.list(link, reader)::detach;
  }
}
