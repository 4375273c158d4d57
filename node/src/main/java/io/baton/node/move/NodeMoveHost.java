package io.baton.node.move;

import static io.baton.node.config.Directives.CLUSTER_NODE_TIMEOUT;
import static io.baton.node.config.Directives.SLOT_MIGRATION_MAX_HOLD;

import io.baton.cluster.Cluster;
import io.baton.cluster.membership.Member;
import io.baton.cluster.model.SafetyRule;
import io.baton.cluster.move.MoveHost;
import io.baton.cluster.move.ShardRecord;
import io.baton.node.config.BusSettings;
import io.baton.node.config.Settings;
import io.baton.node.data.Dataset;
import io.baton.node.host.Environment;
import io.baton.node.persistence.Persistence;
import io.baton.node.sync.SyncMode;
import io.baton.protocol.SlotSet;
import io.baton.runtime.Clock;
import io.baton.runtime.Dialer;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Scheduler;
import java.util.Set;

/** This node, as the handover's state machines see it. */
public record NodeMoveHost(
    Settings settings,
    Environment environment,
    Dialer dialer,
    Dataset dataset,
    Cluster cluster,
    Persistence persistence,
    ShardJournal journal,
    InSyncReplicas inSyncReplicas,
    SyncMode sync,
    JobList jobs,
    Set<SafetyRule> waivedRules)
    implements MoveHost {
  private static final long SAVE_RETRY_MILLIS = 1000;

  @Override
  public Clock clock() {
    return environment.clock();
  }

  @Override
  public Scheduler scheduler() {
    return environment.scheduler();
  }

  @Override
  public Endpoint endpointOf(Member member) {
    return BusSettings.replicationEndpoint(settings, member);
  }

  @Override
  public long maxHoldMillis() {
    return settings.get(SLOT_MIGRATION_MAX_HOLD);
  }

  @Override
  public long nodeTimeoutMillis() {
    return settings.get(CLUSTER_NODE_TIMEOUT);
  }

  @Override
  public boolean keeps(SafetyRule rule) {
    return !waivedRules.contains(rule);
  }

  @Override
  public void write(ShardRecord record) {
    journal.write(record);
  }

  @Override
  public void whenReplicated(Runnable action) {
    if (keeps(SafetyRule.MOVES_WAIT_FOR_REPLICAS)) {
      inSyncReplicas.whenTheyHaveAll(action);
    } else {
      action.run();
    }
  }

  @Override
  public void whenCommitted(Runnable action) {
    sync.whenCommitted(action);
  }

  @Override
  public String describeLateReplicas() {
    return inSyncReplicas.describeLate();
  }

  @Override
  public void whenPersisted(Runnable action) {
    persistence.whenPersisted(
        action, _ -> scheduler().schedule(SAVE_RETRY_MILLIS, () -> whenPersisted(action)));
  }

  @Override
  public Hold hold(SlotSet slots) {
    return dataset.holds().place(slots);
  }

  @Override
  public boolean isHandingOver() {
    return jobs.open().stream().anyMatch(job -> job.party().isHandingOver());
  }
}
