package io.baton.node.role;

import io.baton.cluster.Cluster;
import io.baton.cluster.failover.Failover;
import io.baton.cluster.failover.Registers;
import io.baton.cluster.membership.Member;
import io.baton.cluster.membership.Topology;
import io.baton.cluster.model.NodeId;
import io.baton.node.config.Directives;
import io.baton.node.config.Settings;
import io.baton.node.host.BusyScript;
import io.baton.node.replication.Replica;
import io.baton.node.replication.Replication;
import io.baton.node.sync.SyncElector;
import io.baton.protocol.peer.InSyncSet;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The voters on the bus, as they record a shard's in-sync set. */
public final class BusSyncElector implements SyncElector {
  private final Supplier<Cluster> cluster;
  private final Settings settings;
  private final Replication replication;
  private final BusyScript busyScript;
  private final SlotMoves moves;
  private final RoleHost host;

  /**
   * Counts proposals, so that an outcome which a script has postponed is not taken for a later
   * one's.
   */
  private long proposals;

  /** The cluster is made later, since it needs synchronous mode in its turn. */
  public BusSyncElector(
      Supplier<Cluster> cluster,
      Settings settings,
      Replication replication,
      BusyScript busyScript,
      SlotMoves moves,
      RoleHost host) {
    this.cluster = cluster;
    this.settings = settings;
    this.replication = replication;
    this.busyScript = busyScript;
    this.moves = moves;
    this.host = host;
  }

  @Override
  public String scope() {
    return topology().shardOf(topology().myself()).hex();
  }

  @Override
  public String refusal() {
    Topology topology = topology();
    NodeId shard = topology.shardOf(topology.myself());
    for (Member member : topology.members()) {
      if (topology.shardOf(member).equals(shard)
          && member.isHeard()
          && !Registers.areKeptBy(member)) {
        return "the node " + member + " of this shard is another server, or an older Baton";
      }
    }
    if (topology.voters() == 0) {
      return "no primary has slots yet, so none can record the in-sync set";
    }
    long able =
        topology.members().stream().filter(Member::isVoter).filter(Registers::areKeptBy).count();
    return able > topology.voters() / 2
        ? ""
        : "most primaries must record the in-sync set, and are silent, other servers or older"
            + " Batons";
  }

  @Override
  public boolean leads() {
    return !replication.isReplica() && !failover().isRecovering();
  }

  @Override
  public boolean isSwitching() {
    return !failover().isInCharge();
  }

  @Override
  public boolean mayStand() {
    return topology().myself().isPrimary()
        ? !failover().isDeposed()
        : !settings.get(Directives.CLUSTER_REPLICA_NO_FAILOVER) && !host.isStopping();
  }

  @Override
  public boolean hasPrimaryFailed() {
    // The flag outlasts a primary's return.
    return topology().primaryOf(topology().myself()).isFailed()
        && replication.dataAgeMillis() > settings.get(Directives.CLUSTER_NODE_TIMEOUT) / 2;
  }

  @Override
  public int rank() {
    return failover().rank();
  }

  @Override
  public void orphaned() {
    failover().pingShard();
  }

  /** Moves must wait for it too, or it could not settle them after a promotion. */
  @Override
  public boolean mayJoin(Replica replica) {
    return NodeId.isValid(replica.nodeId())
        && moves.ledger().inSyncReplicas().contains(new NodeId(replica.nodeId()));
  }

  @Override
  public InSyncSet hint() {
    return failover().registers().latestOf(topology().myself());
  }

  @Override
  public void propose(InSyncSet proposal, Consumer<InSyncSet> onOutcome) {
    long number = ++proposals;
    failover()
        .registers()
        .propose(
            proposal,
            outcome ->
                busyScript.runOrPostpone(
                    () -> {
                      if (number == proposals) {
                        onOutcome.accept(outcome);
                      }
                    }));
  }

  @Override
  public void withdraw() {
    proposals++;
    failover().registers().withdraw();
  }

  @Override
  public void leadChanged() {
    failover().syncRoleChanged();
  }

  private Topology topology() {
    return cluster.get().topology();
  }

  private Failover failover() {
    return cluster.get().failover();
  }
}
