package io.baton.node.role;

import static io.baton.node.config.Directives.CLUSTER_ALLOW_REPLICA_MIGRATION;
import static io.baton.node.config.Directives.CLUSTER_MANUAL_FAILOVER_TIMEOUT;
import static io.baton.node.config.Directives.CLUSTER_MIGRATION_BARRIER;
import static io.baton.node.config.Directives.CLUSTER_NODE_TIMEOUT;
import static io.baton.node.config.Directives.CLUSTER_REPLICA_NO_FAILOVER;
import static io.baton.node.config.Directives.CLUSTER_REPLICA_VALIDITY_FACTOR;
import static io.baton.node.config.Directives.REPL_PING_REPLICA_PERIOD;

import io.baton.cluster.membership.FailoverHost;
import io.baton.cluster.model.NodeId;
import io.baton.cluster.model.SafetyRule;
import io.baton.cluster.move.Ledger;
import io.baton.node.config.Settings;
import io.baton.node.host.BusyScript;
import io.baton.node.replication.PrimaryLink;
import io.baton.node.replication.Replication;
import io.baton.node.sync.SyncMode;
import io.baton.protocol.peer.Promotion;
import io.baton.protocol.resp.ErrorCode;

/** This node, as elections and failovers see it. */
public final class NodeFailoverHost implements FailoverHost {
  private static final String UNSETTLED = "This shard has not settled who its primary is";

  private final RoleState state;
  private final Settings settings;
  private final Replication replication;
  private final BusyScript busyScript;
  private final SlotMoves moves;
  private final SyncMode sync;
  private final RoleHost host;

  public NodeFailoverHost(
      RoleState state,
      Settings settings,
      Replication replication,
      BusyScript busyScript,
      SlotMoves moves,
      SyncMode sync,
      RoleHost host) {
    this.sync = sync;
    this.state = state;
    this.settings = settings;
    this.replication = replication;
    this.busyScript = busyScript;
    this.moves = moves;
    this.host = host;
  }

  @Override
  public Policy policy() {

    return new Policy(
        settings.get(CLUSTER_MANUAL_FAILOVER_TIMEOUT),
        !settings.get(CLUSTER_REPLICA_NO_FAILOVER),
        maxDataAgeMillis(settings),
        settings.get(CLUSTER_ALLOW_REPLICA_MIGRATION)
            ? settings.get(CLUSTER_MIGRATION_BARRIER)
            : Integer.MAX_VALUE);
  }

  @Override
  public SyncRole syncRole() {
    if (!sync.isOn()) {
      return SyncRole.OFF;
    }
    return sync.isLeader() ? SyncRole.LEADER : SyncRole.FOLLOWER;
  }

  @Override
  public void overrule() {
    sync.overrule();
  }

  @Override
  public boolean mayHandOverTo(NodeId id) {
    return !sync.restrictsHandover()
        || replication.replicas().stream()
            .anyMatch(replica -> replica.nodeId().equals(id.hex()) && sync.mayHandOverTo(replica));
  }

  @Override
  public void whenCommitted(Runnable task) {
    sync.whenCommitted(task);
  }

  @Override
  public boolean keeps(SafetyRule rule) {
    return host.keeps(rule);
  }

  @Override
  public Data data() {
    if (replication.isLoadingFromDisk()) {
      return Data.LOADING;
    }
    return replication.isIncomplete() ? Data.INCOMPLETE : Data.WHOLE;
  }

  @Override
  public boolean isStopping() {
    return host.isStopping();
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
    PrimaryLink link = replication.primary();
    return link != null && link.isUp();
  }

  @Override
  public long dataAgeMillis() {
    return replication.dataAgeMillis();
  }

  @Override
  public void whenOpenMovesAreSaved(Runnable task) {
    Runnable betweenScripts = () -> busyScript.runOrPostpone(task);
    if (ledger().jobs().isEmpty()) {
      betweenScripts.run();
    } else {
      moves.whenNoted(betweenScripts);
    }
  }

  @Override
  public void promoting(Promotion.Cause cause) {
    replication.promoting(cause);
  }

  @Override
  public void promoted(boolean wasInSync) {
    moves.inherit(wasInSync);
  }

  @Override
  public void resumed() {
    busyScript.runOrPostpone(moves::resume);
  }

  @Override
  public void recordEpoch(long epoch, Runnable whenReplicated) {
    busyScript.runOrPostpone(() -> moves.recordEpoch(epoch, whenReplicated));
  }

  @Override
  public boolean windDown() {
    return !busyScript.isOn()
        && (moves.abortAll("the shard's primary is being switched")
            || !keeps(SafetyRule.ONE_CHANGE_AT_A_TIME));
  }

  @Override
  public void handOver(long limitMillis) {
    moves.admitMyself();
    state.handOver(
        new TimedHold.Terms(
            /* includesReads= */ true, limitMillis, ErrorCode.CLUSTERDOWN, UNSETTLED));
  }

  @Override
  public void recover(long limitMillis) {
    busyScript.runOrPostpone(
        () ->
            state.recover(
                new TimedHold.Terms(
                    /* includesReads= */ true, limitMillis, ErrorCode.CLUSTERDOWN, UNSETTLED)));
  }

  @Override
  public void releaseClients() {
    busyScript.runOrPostpone(state::resume);
  }

  @Override
  public long loadedOffset() {
    return replication.offset();
  }

  @Override
  public boolean hasLoadedThisEpoch() {
    return moves.isOfThisEpoch();
  }

  private Ledger ledger() {
    return moves.ledger();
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
