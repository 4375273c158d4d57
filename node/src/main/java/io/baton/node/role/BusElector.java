package io.baton.node.role;

import static io.baton.node.config.Directives.CLUSTER_ALLOW_READS_WHEN_DOWN;
import static io.baton.node.config.Directives.CLUSTER_MANUAL_FAILOVER_TIMEOUT;
import static io.baton.node.config.Directives.CLUSTER_NODE_TIMEOUT;

import io.baton.cluster.failover.Failover;
import io.baton.cluster.model.NodeId;
import io.baton.node.config.Settings;
import io.baton.node.replication.Replica;
import io.baton.protocol.resp.ErrorCode;

/** The primaries of a cluster, which vote on the bus and renew the lease by answering pings. */
public final class BusElector implements Elector {
  private final Failover failover;
  private final Settings settings;

  public BusElector(Failover failover, Settings settings) {
    this.failover = failover;
    this.settings = settings;
  }

  @Override
  public boolean isPresent() {
    return true;
  }

  @Override
  public boolean hasLeaseLapsed() {
    return failover.isCutOff();
  }

  @Override
  public Lapse lapse() {
    boolean reads = settings.get(CLUSTER_ALLOW_READS_WHEN_DOWN);
    return new Lapse(
        "this node is out of touch with most primaries, or was replaced",
        !reads,
        settings.get(CLUSTER_NODE_TIMEOUT) / 2,
        ErrorCode.CLUSTERDOWN,
        "The cluster is down" + (reads ? " and only accepts read commands" : ""));
  }

  @Override
  public boolean isCandidate(Replica replica) {
    return NodeId.isValid(replica.nodeId()) && failover.mayTakeOver(new NodeId(replica.nodeId()));
  }

  @Override
  public long handoverMillis() {
    return settings.get(CLUSTER_MANUAL_FAILOVER_TIMEOUT);
  }

  @Override
  public boolean handOver() {
    return failover.seekTarget(true) || failover.isSealed();
  }

  /** A primary steps down only on its successor's word. */
  @Override
  public boolean awaitsConfirmation() {
    return false;
  }

  @Override
  public void stopHandingOver() {
    failover.seekTarget(false);
  }
}
