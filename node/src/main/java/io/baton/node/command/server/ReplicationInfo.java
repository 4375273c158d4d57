package io.baton.node.command.server;

import static io.baton.node.config.Directives.REPLICA_READ_ONLY;
import static io.baton.node.config.Directives.REPL_BACKLOG_SIZE;

import io.baton.node.config.Directives;
import io.baton.node.config.Settings;
import io.baton.node.replication.PrimaryLink;
import io.baton.node.replication.Replica;
import io.baton.node.replication.Replication;
import io.baton.node.role.Switchovers;
import io.baton.node.routing.WriteCheck;
import io.baton.node.stream.ReplicationId;
import io.baton.node.sync.SyncMode;
import io.baton.protocol.peer.Promotion;
import java.util.List;

/** INFO's section on replication. Tools parse it, so it keeps the old words for the roles. */
public final class ReplicationInfo {
  private final Settings settings;
  private final Replication replication;
  private final SyncMode sync;
  private final Switchovers switchovers;
  private final WriteCheck writeCheck;

  public ReplicationInfo(
      Settings settings,
      Replication replication,
      SyncMode sync,
      Switchovers switchovers,
      WriteCheck writeCheck) {
    this.writeCheck = writeCheck;
    this.sync = sync;
    this.settings = settings;
    this.replication = replication;
    this.switchovers = switchovers;
  }

  void replication(InfoText text) {
    PrimaryLink primary = replication.primary();
    text.add("role", primary == null ? "master" : "slave");
    if (primary != null) {
      addPrimary(text, primary);
    }
    List<Replica> replicas = replication.replicas();
    text.add("connected_slaves", replicas.size()).addZeros("replicas_waiting_psync");
    if (replication.needsGoodReplicas()) {
      text.add("min_slaves_good_slaves", replication.goodReplicas());
    }
    for (int i = 0; i < replicas.size(); i++) {
      text.add("slave" + i, describe(replicas.get(i)));
    }
    addSyncMode(text);
    text.add("master_failover_state", switchovers.state());
    if (switchovers.forwards()) {
      text.add("forwarding", 1);
    }
    if (!switchovers.lastFailure().isEmpty()) {
      text.add("master_failover_error", switchovers.lastFailure());
    }
    replication.lastPromotion().ifPresent(last -> text.add(Promotion.FIELD, last.toString()));
    String refusal = writeCheck.standingRefusal();
    if (!refusal.isEmpty()) {
      text.add("write_error", refusal.replaceAll("\\p{Cntrl}", " "));
    }
    addStream(text);
  }

  private void addSyncMode(InfoText text) {
    SyncMode.State state = sync.state();
    text.add("replication_mode", sync.isOn() ? "sync" : "async");
    if (state != SyncMode.State.OFF) {
      text.add("sync_state", state.label())
          .add("sync_replicas", sync.inSyncReplicas())
          .add("sync_set_version", sync.version());
    }
    if (!sync.whyNotServing().isEmpty()) {
      text.add("sync_error", sync.whyNotServing());
    }
  }

  private void addPrimary(InfoText text, PrimaryLink primary) {
    text.add("master_host", primary.endpoint().host())
        .add("master_port", primary.endpoint().port())
        .add("master_link_status", primary.isUp() ? "up" : "down")
        .add("master_last_io_seconds_ago", primary.isUp() ? primary.silenceMillis() / 1000 : -1)
        .add("master_sync_in_progress", primary.isReceivingSnapshot())
        .add("slave_read_repl_offset", replication.offset())
        .add("slave_repl_offset", replication.offset())
        .addZeros("replicas_repl_buffer_size", "replicas_repl_buffer_peak")
        .add("slave_priority", settings.get(Directives.REPLICA_PRIORITY))
        .add("slave_read_only", settings.isClustered() || settings.get(REPLICA_READ_ONLY))
        .add("replica_announced", settings.get(Directives.REPLICA_ANNOUNCED));
    if (!primary.isUp()) {
      text.add(
          "master_link_down_since_seconds", primary.hasSynced() ? primary.downMillis() / 1000 : -1);
    }
    if (!primary.failure().isEmpty()) {
      // It may quote the stream, which must not be able to break the line.
      text.add("master_link_error", primary.failure().replaceAll("\\p{Cntrl}", " "));
    }
  }

  /** The fields that name a byte of the stream count from 1. */
  private void addStream(InfoText text) {
    ReplicationId history = replication.id();
    boolean active = replication.position() != null;
    long firstKept = replication.offset() - replication.backlogBytes() + 1;
    text.add("master_replid", history.current())
        .add("master_replid2", history.previous())
        .add("master_repl_offset", replication.offset())
        .add("second_repl_offset", history.branchOffset() < 0 ? -1 : history.branchOffset() + 1)
        .add("repl_backlog_active", active)
        .add("repl_backlog_size", settings.get(REPL_BACKLOG_SIZE))
        .add("repl_backlog_first_byte_offset", active ? firstKept : 0)
        .add("repl_backlog_histlen", replication.backlogBytes());
  }

  private String describe(Replica replica) {
    String state =
        switch (replica.state()) {
          case AWAITING_SNAPSHOT, AWAITING_LENGTH -> "wait_bgsave";
          case RECEIVING_SNAPSHOT, LOADING_SNAPSHOT -> "send_bulk";
          case STREAMING -> "online";
        };
    String identity = replica.runId().isEmpty() ? "" : ",run_id=" + replica.runId();
    return "ip=%s,port=%s,state=%s,offset=%s,lag=%s%s"
        .formatted(
            replica.endpoint().host(),
            replica.endpoint().port(),
            state,
            replica.ackedOffset(),
            replica.silenceMillis() / 1000,
            identity + (sync.isOn() ? ",in_sync=" + (sync.includes(replica) ? 1 : 0) : ""));
  }
}
