package io.baton.node;

import static io.baton.node.config.Directives.CLUSTER_NODE_TIMEOUT;

import io.baton.cluster.link.BusSecurity;
import io.baton.cluster.membership.ClusterHost;
import io.baton.cluster.membership.FailoverHost;
import io.baton.cluster.membership.Member;
import io.baton.cluster.model.SafetyRule;
import io.baton.node.access.BusAccess;
import io.baton.node.persistence.StateFile;
import io.baton.node.pubsub.Topic;
import io.baton.node.role.NodeFailoverHost;
import io.baton.protocol.SlotSet;
import io.baton.runtime.Endpoint;
import org.jspecify.annotations.Nullable;

/** Answers the bus's questions and acts on its news. */
final class NodeClusterHost implements ClusterHost {
  private final Node node;
  private final StateFile file;
  private final FailoverHost failover;
  private final BusSecurity security;

  NodeClusterHost(Node node, StateFile file) {
    this.node = node;
    this.file = file;
    var roleHost = new NodeRoleHost(node);
    this.failover =
        new NodeFailoverHost(
            node.roleState(),
            node.settings(),
            node.replication(),
            node.busyScript(),
            roleHost,
            roleHost);
    this.security = new BusAccess(node.settings(), node.users(), node.environment().host());
  }

  @Override
  public FailoverHost failover() {
    return failover;
  }

  @Override
  public BusSecurity security() {
    return security;
  }

  @Override
  public long nodeTimeoutMillis() {
    return node.settings().get(CLUSTER_NODE_TIMEOUT);
  }

  /** Zero tells the cluster not to offer this replica to clients yet. */
  @Override
  public long replicationOffset() {
    boolean syncing = node.replication().isReplica() && !node.replication().hasPrimarysData();
    return syncing || node.cluster().failover().isRecovering() ? 0 : node.replication().offset();
  }

  @Override
  public boolean mayChangeEpoch() {
    return node.cluster().failover().isInCharge()
        && !node.busyScript().isOn()
        && (!node.moves().isHandingOver() || !node.keeps(SafetyRule.ONE_CHANGE_AT_A_TIME));
  }

  @Override
  public void saveClusterFile(String text, Runnable whenDurable) {
    file.write(text, whenDurable);
  }

  @Override
  public void slotsLost(SlotSet slots) {
    node.busyScript()
        .runOrPostpone(
            () -> {
              node.slotStates().slotsLost(slots);
              node.moves().slotsLost(slots);
              node.routesChanged();
            });
  }

  @Override
  public void primaryChanged(@Nullable Member primary) {
    if (primary != null && !node.replication().isReplica()) {
      node.moves().stepDown();
    }
    Endpoint endpoint = primary == null ? null : primary.clientEndpoint();
    node.busyScript().runOrPostpone(() -> node.roleState().setPrimary(endpoint));
  }

  @Override
  public void published(boolean sharded, byte[] channel, byte[] payload) {
    node.pubSub()
        .deliver(
            new Topic(sharded ? Topic.Kind.SHARD_CHANNEL : Topic.Kind.CHANNEL, channel), payload);
  }
}
