package io.baton.node;

import io.baton.cluster.model.Claim;
import io.baton.cluster.model.SafetyRule;
import io.baton.cluster.move.Ledger;
import io.baton.node.role.RoleHost;
import io.baton.node.role.SlotMoves;
import io.baton.runtime.Dialer;

/** Gives the role what it needs from the layers above it. */
final class NodeRoleHost implements RoleHost, SlotMoves {
  private final Node node;

  NodeRoleHost(Node node) {
    this.node = node;
  }

  @Override
  public String runId() {
    return node.runId();
  }

  @Override
  public String newId() {
    return node.newId();
  }

  @Override
  public Dialer peerDialer() {
    return node.peerDialer();
  }

  @Override
  public boolean isStopping() {
    return node.stopping().hasBegun();
  }

  @Override
  public boolean keeps(SafetyRule rule) {
    return node.keeps(rule);
  }

  @Override
  public Ledger ledger() {
    return node.moves().ledger();
  }

  @Override
  public boolean isOfThisEpoch() {
    Claim saved = ledger().claim();
    return saved != null && saved.epoch() == node.cluster().topology().myself().claim().epoch();
  }

  @Override
  public void whenNoted(Runnable task) {
    node.moves().noteLedger();
    node.cluster().save(task);
  }

  @Override
  public void inherit(boolean wasInSync) {
    node.moves().inherit(wasInSync);
    node.routesChanged();
  }

  @Override
  public void resume() {
    node.moves().resume();
  }

  @Override
  public boolean abortAll(String reason) {
    return node.moves().abortAll(reason);
  }

  @Override
  public void recordEpoch(long epoch, Runnable whenReplicated) {
    node.moves().witnesses().tellEpoch(epoch, whenReplicated);
  }

  @Override
  public void admitMyself() {
    node.moves().witnesses().admitMyself();
  }
}
