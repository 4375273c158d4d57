package io.baton.node.role;

import static io.baton.node.config.Directives.CLUSTER_ALLOW_REPLICA_MIGRATION;
import static io.baton.node.config.Directives.CLUSTER_MANUAL_FAILOVER_TIMEOUT;
import static io.baton.node.config.Directives.CLUSTER_MIGRATION_BARRIER;
import static io.baton.node.config.Directives.CLUSTER_NODE_TIMEOUT;
import static io.baton.node.config.Directives.CLUSTER_REPLICA_NO_FAILOVER;
import static io.baton.node.config.Directives.CLUSTER_REPLICA_VALIDITY_FACTOR;
import static io.baton.node.config.Directives.REPL_PING_REPLICA_PERIOD;

import io.baton.cluster.membership.FailoverHost;
import io.baton.cluster.model.Claim;
import io.baton.cluster.model.NodeId;
import io.baton.cluster.model.SafetyRule;
import io.baton.cluster.move.Ledger;
import io.baton.node.Node;
import io.baton.node.config.Settings;
import io.baton.node.replication.PrimaryLink;
import org.jspecify.annotations.Nullable;

/** This node, as elections and failovers see it. */
public final class NodeFailoverHost implements FailoverHost {
  private final Node node;
  private @Nullable TimedHold held;

  public NodeFailoverHost(Node node) {
    this.node = node;
  }

  @Override
  public Policy policy() {
    Settings settings = node.settings();
    return new Policy(
        settings.get(CLUSTER_MANUAL_FAILOVER_TIMEOUT),
        !settings.get(CLUSTER_REPLICA_NO_FAILOVER),
        maxDataAgeMillis(settings),
        settings.get(CLUSTER_ALLOW_REPLICA_MIGRATION)
            ? settings.get(CLUSTER_MIGRATION_BARRIER)
            : Integer.MAX_VALUE);
  }

  @Override
  public boolean keeps(SafetyRule rule) {
    return node.keeps(rule);
  }

  @Override
  public boolean isStopping() {
    return node.stopping().hasBegun();
  }

  @Override
  public StreamState streamState() {
    return new StreamState(ledger().claim(), ledger().movingSlots());
  }

  @Override
  public boolean isInSync(NodeId replica) {
    return ledger().inSyncReplicas().contains(replica);
  }

  @Override
  public boolean isFollowing() {
    PrimaryLink link = node.replication().primary();
    return link != null && link.isUp();
  }

  @Override
  public long dataAgeMillis() {
    return node.replication().dataAgeMillis();
  }

  @Override
  public void whenOpenMovesAreSaved(Runnable task) {
    Runnable betweenScripts = () -> node.busyScript().runOrPostpone(task);
    if (ledger().jobs().isEmpty()) {
      betweenScripts.run();
    } else {
      node.moves().noteLedger();
      node.cluster().save(betweenScripts);
    }
  }

  @Override
  public void promoted(boolean asWitness) {
    node.moves().inherit(asWitness);
    node.routesChanged();
  }

  @Override
  public void resumed() {
    node.busyScript().runOrPostpone(node.moves()::resume);
  }

  @Override
  public void recordEpoch(long epoch, Runnable whenReplicated) {
    node.busyScript()
        .runOrPostpone(() -> node.moves().witnesses().tellEpoch(epoch, whenReplicated));
  }

  @Override
  public boolean windDown() {
    return !node.busyScript().isOn()
        && (node.moves().abortAll("the shard's primary is being switched")
            || !keeps(SafetyRule.ONE_CHANGE_AT_A_TIME));
  }

  @Override
  public void sealStream() {
    node.moves().witnesses().admitMyself();
    node.replication().seal();
  }

  @Override
  public void holdClients(long limitMillis) {
    releaseClients();
    held =
        new TimedHold(
            node, true, limitMillis, "CLUSTERDOWN This shard has not settled who its primary is");
  }

  @Override
  public void releaseClients() {
    if (held != null) {
      held.end();
      held = null;
    }
  }

  @Override
  public long loadedOffset() {
    return node.replication().offset();
  }

  @Override
  public boolean hasLoadedThisEpoch() {
    Claim saved = ledger().claim();
    return saved != null && saved.epoch() == node.cluster().topology().myself().claim().epoch();
  }

  private Ledger ledger() {
    return node.moves().ledger();
  }

  /** One node timeout is not counted: it has to pass before any primary is seen to fail. */
  private static long maxDataAgeMillis(Settings settings) {
    double factor = settings.get(CLUSTER_REPLICA_VALIDITY_FACTOR);
    return factor == 0
        ? Long.MAX_VALUE
        : (long)
            (settings.get(REPL_PING_REPLICA_PERIOD) * 1000.0
                + settings.get(CLUSTER_NODE_TIMEOUT) * (factor + 1));
  }
}
