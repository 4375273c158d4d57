package io.baton.node;

import io.baton.cluster.Cluster;
import io.baton.cluster.membership.Member;
import io.baton.cluster.membership.Topology;
import io.baton.cluster.model.Claim;
import io.baton.cluster.model.NodeId;
import io.baton.cluster.model.SafetyRule;
import io.baton.cluster.move.Ledger;
import io.baton.node.role.RoleHost;
import io.baton.node.role.Shutdown;
import io.baton.node.role.SlotMoves;
import io.baton.runtime.Dialer;
import java.util.List;
import java.util.function.Predicate;

/** Gives the role what it needs from the layers above it. */
final class NodeRoleHost implements RoleHost, SlotMoves, Shutdown.Steps {
  private final Parts parts;

  NodeRoleHost(Parts parts) {
    this.parts = parts;
  }

  @Override
  public String runId() {
    return parts.runId;
  }

  @Override
  public Dialer peerDialer() {
    return parts.replication.peerDialer();
  }

  @Override
  public boolean isStopping() {
    return parts.shutdown.hasBegun();
  }

  @Override
  public void draining() {
    if (parts.standalone.switchovers().forwards()) {
      parts.maintenance.tellAllToMove();
    }
  }

  @Override
  public boolean keeps(SafetyRule rule) {
    return !parts.waivedRules.contains(rule);
  }

  @Override
  public Ledger ledger() {
    return parts.moves().ledger();
  }

  @Override
  public boolean isOfThisEpoch() {
    Claim saved = ledger().claim();
    return saved != null && saved.epoch() == parts.cluster().topology().myself().claim().epoch();
  }

  @Override
  public void whenNoted(Runnable task) {
    parts.moves().noteLedger();
    parts.cluster().save(task);
  }

  @Override
  public void inherit(boolean wasInSync) {
    parts.replication.electedWithout(
        shardMembers(member -> member.isFailing() && !member.isPrimary()));
    parts.moves().inherit(wasInSync);
    parts.routesChanged();
  }

  @Override
  public void resume() {
    parts.replication.resumed(shardMembers(_ -> true));

    parts.moves().resume();
  }

  @Override
  public boolean abortAll(String reason) {
    return parts.moves().abortAll(reason);
  }

  @Override
  public void recordEpoch(long epoch, Runnable whenReplicated) {
    parts.moves().inSyncReplicas().tellEpoch(epoch, whenReplicated);
  }

  @Override
  public void admitMyself() {
    parts.moves().inSyncReplicas().admitMyself();
  }

  @Override
  public void endBusyScript() {
    parts.scriptRunner.makeWayForShutdown();
  }

  @Override
  public void whenRoleIsSaved(Runnable action) {
    if (parts.cluster != null) {
      parts.cluster.save(action);
    } else {
      parts.standalone.switchovers().abort("the node is shutting down");
      parts.standalone.group().whenSaved(action);
    }
  }

  @Override
  public void finishForwarding(Runnable action) {
    parts.forwarding.finish(action);
  }

  @Override
  public void retire(Runnable action) {
    parts.sync.retire(action);
  }

  @Override
  public void stayUp() {
    parts.sync.resume();
  }

  private List<String> shardMembers(Predicate<Member> wanted) {
    Topology topology = parts.cluster().topology();
    NodeId shard = topology.shardOf(topology.myself());
    return topology.members().stream()
        .filter(member -> topology.shardOf(member).equals(shard) && wanted.test(member))
        .map(member -> member.id().hex())
        .toList();
  }

  @Override
  public boolean servesSlots() {
    Cluster cluster = parts.cluster;
    return cluster != null && !cluster.topology().slotsOf(cluster.topology().myself()).isEmpty();
  }
}
