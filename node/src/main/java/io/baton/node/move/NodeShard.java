package io.baton.node.move;

import static io.baton.node.config.Directives.CLUSTER_NODE_TIMEOUT;
import static io.baton.node.config.Directives.SLOT_MIGRATION_MAX_HOLD;

import io.baton.cluster.Cluster;
import io.baton.cluster.model.SafetyRule;
import io.baton.cluster.move.MoveHost;
import io.baton.cluster.move.ShardRecord;
import io.baton.node.Node;
import io.baton.protocol.SlotSet;
import io.baton.runtime.Clock;
import io.baton.runtime.Dialer;
import io.baton.runtime.Scheduler;

/** This node, as the handover's state machines see it. */
record NodeShard(Node node, ShardJournal journal, Witnesses witnesses) implements MoveHost {
  private static final long SAVE_RETRY_MILLIS = 1000;

  @Override
  public Cluster cluster() {
    return node.cluster();
  }

  @Override
  public Clock clock() {
    return node.environment().clock();
  }

  @Override
  public Scheduler scheduler() {
    return node.environment().scheduler();
  }

  @Override
  public Dialer dialer() {
    return node.peerDialer();
  }

  @Override
  public long maxHoldMillis() {
    return node.settings().get(SLOT_MIGRATION_MAX_HOLD);
  }

  @Override
  public long nodeTimeoutMillis() {
    return node.settings().get(CLUSTER_NODE_TIMEOUT);
  }

  @Override
  public boolean keeps(SafetyRule rule) {
    return node.keeps(rule);
  }

  @Override
  public void write(ShardRecord record) {
    journal.write(record);
  }

  @Override
  public void whenReplicated(Runnable action) {
    if (keeps(SafetyRule.MOVES_WAIT_FOR_REPLICAS)) {
      witnesses.whenTheyHaveAll(action);
    } else {
      action.run();
    }
  }

  @Override
  public String describeLateReplicas() {
    return witnesses.describeLate();
  }

  @Override
  public void whenPersisted(Runnable action) {
    if (node.appendOnlyFile().isEnabled()) {
      node.appendOnlyFile().whenSynced(action);
    } else if (node.saver().hasSavePoints()) {
      node.saver()
          .save(action, _ -> scheduler().schedule(SAVE_RETRY_MILLIS, () -> whenPersisted(action)));
    } else {
      action.run();
    }
  }

  @Override
  public Hold hold(SlotSet slots) {
    return node.dataset().holds().place(slots);
  }

  @Override
  public boolean isHandingOver() {
    return node.moves().isHandingOver();
  }
}
