package io.baton.node;

import static io.baton.node.config.Directives.CLUSTER_NODE_TIMEOUT;

import io.baton.cluster.link.BusSecurity;
import io.baton.cluster.membership.ClusterHost;
import io.baton.cluster.membership.FailoverHost;
import io.baton.cluster.membership.Member;
import io.baton.cluster.model.SafetyRule;
import io.baton.node.access.BusAccess;
import io.baton.node.config.BusSettings;
import io.baton.node.config.Directives;
import io.baton.node.persistence.StateFile;
import io.baton.node.pubsub.Topic;
import io.baton.node.replication.PrimaryLink;
import io.baton.node.role.NodeFailoverHost;
import io.baton.protocol.SlotSet;
import io.baton.protocol.peer.Capability;
import io.baton.runtime.Endpoint;
import io.baton.runtime.FaultPoint;
import org.jspecify.annotations.Nullable;

/** Answers the bus's questions and acts on its news. */
final class NodeClusterHost implements ClusterHost {
  /** A proxy finds a node that has joined or restarted within half of this. */
  private static final long DISCOVERY_MILLIS = 1500;

  private final Parts parts;
  private final StateFile file;
  private final FailoverHost failover;
  private final BusSecurity security;

  NodeClusterHost(Parts parts, StateFile file) {
    this.parts = parts;
    this.file = file;
    NodeRoleHost roleHost = parts.roleHost;
    this.failover =
        new NodeFailoverHost(
            parts.roleState,
            parts.settings,
            parts.replication,
            parts.busyScript,
            roleHost,
            parts.sync,
            roleHost);
    this.security = new BusAccess(parts.settings, parts.users, parts.environment.host());
  }

  @Override
  public FailoverHost failover() {
    return failover;
  }

  @Override
  public void reached(FaultPoint point) {
    parts.environment.host().reached(point);
  }

  @Override
  public BusSecurity security() {
    return security;
  }

  @Override
  public long nodeTimeoutMillis() {
    return parts.settings.get(CLUSTER_NODE_TIMEOUT);
  }

  /** Zero tells the cluster not to offer this replica to clients yet. */
  @Override
  public long banSeconds() {
    return parts.settings.get(Directives.CLUSTER_BLACKLIST_TTL);
  }

  @Override
  public long linkQueueBytes() {
    return parts.settings.get(Directives.CLUSTER_LINK_SENDBUF_LIMIT);
  }

  @Override
  public long replicationOffset() {
    PrimaryLink link = parts.replication.primary();
    // A primary that restarts must see what a replica is about to have.
    boolean reloading = link != null && link.hasSynced() && parts.replication.isLoadingFromDisk();
    boolean syncing = link != null && !parts.replication.hasPrimarysData() && !reloading;
    return syncing || parts.cluster().failover().isRecovering() ? 0 : parts.replication.offset();
  }

  @Override
  public boolean awaitsListenersOn(Member member) {
    return member.contact().connectedMillis() < DISCOVERY_MILLIS
        && !parts.settings.get(Directives.NOTIFY_KEYSPACE_EVENTS).letters().isEmpty()
        && parts.connections.all().stream()
            .anyMatch(client -> client.isSubscriber() && client.has(Capability.RELAY));
  }

  @Override
  public boolean mayChangeEpoch() {
    return parts.cluster().failover().isInCharge()
        && !parts.busyScript.isOn()
        && (!parts.moves().isHandingOver()
            || !parts.roleHost.keeps(SafetyRule.ONE_CHANGE_AT_A_TIME));
  }

  @Override
  public void saveClusterFile(String text, Runnable whenDurable) {
    file.write(text, whenDurable);
  }

  @Override
  public void slotsLost(SlotSet slots) {
    parts.busyScript.runOrPostpone(
        () -> {
          parts.slotStates().slotsLost(slots);
          parts.moves().slotsLost(slots);
          parts.routesChanged();
        });
  }

  @Override
  public void primaryChanged(@Nullable Member primary) {
    if (primary != null && !parts.replication.isReplica()) {
      parts.moves().stepDown();
    }
    Endpoint endpoint =
        primary == null ? null : BusSettings.replicationEndpoint(parts.settings, primary);
    parts.busyScript.runOrPostpone(() -> parts.roleState.setPrimary(endpoint));
  }

  @Override
  public void published(boolean sharded, byte[] channel, byte[] payload) {
    parts.pubSub.deliver(Topic.channel(sharded, channel), payload);
  }
}
