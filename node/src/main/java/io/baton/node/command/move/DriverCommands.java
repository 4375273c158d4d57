package io.baton.node.command.move;

import io.baton.cluster.Cluster;
import io.baton.cluster.model.NodeId;
import io.baton.cluster.move.Move;
import io.baton.cluster.move.MoveDriver;
import io.baton.node.call.Call;
import io.baton.node.call.Handlers;
import io.baton.node.call.Replies;
import io.baton.node.config.Directives;
import io.baton.node.config.Settings;
import io.baton.node.move.JobReport;
import io.baton.node.move.Moves;
import io.baton.protocol.SlotSet;
import java.util.List;

/** What a driver in another process needs beside SLOTREPL and SLOTREPLWAIT. */
public final class DriverCommands {
  private final Settings settings;
  private final Cluster cluster;
  private final Moves moves;

  public DriverCommands(Settings settings, Cluster cluster, Moves moves) {
    this.settings = settings;
    this.cluster = cluster;
    this.moves = moves;
  }

  public void addTo(Handlers handlers) {
    handlers
        .add("cluster|slotexport", this::export)
        .add("cluster|slotstatus", this::status)
        .add("cluster|slotabort", this::abort)
        .add("cluster|slotkeep", this::keep);
  }

  private void export(Call call) {
    NodeId myself = cluster.topology().myself().id();
    Move move =
        MoveCommands.parse(
            () ->
                new Move(
                    call.text(2), myself, new NodeId(call.text(3)), SlotSet.parse(call.text(4))));
    long bytesPerSecond = call.integer(5, 0, Long.MAX_VALUE, "ERR Invalid bandwidth");
    moves.expectTarget(move, bytesPerSecond);
    call.reply().ok();
  }

  private void status(Call call) {
    List<JobReport> jobs =
        call.count() == 2
            ? moves.openReports()
            : moves.reports().stream()
                .filter(job -> call.texts(2).contains(job.move().id()))
                .toList();
    call.reply().array(jobs.size());
    jobs.forEach(job -> describe(job, call.reply()));
  }

  private void describe(JobReport job, Replies reply) {
    MoveDriver.Gap gap = moves.gapForDriver(job.move().id());
    reply.map(gap == null ? 8 : 13);
    reply.field("name", job.move().id());
    reply.field("source_node", job.move().source().hex());
    reply.field("target_node", job.move().target().hex());
    reply.field("state", job.state());
    reply.field("message", job.message());
    reply.field("total_bytes", job.figures().totalBytes());
    reply.field("copied_bytes", job.figures().copiedBytes());
    reply.field("hold_usec", job.figures().holdMicros());
    if (gap != null) {
      reply.field("drain_usec", gap.drainMicros());
      reply.field("queued", gap.queued() ? 1 : 0);
      reply.field("obstacle", gap.waitReason());
      reply.field("max_hold_ms", settings.get(Directives.SLOT_MIGRATION_MAX_HOLD));
      reply.field("node_timeout_ms", settings.get(Directives.CLUSTER_NODE_TIMEOUT));
    }
  }

  private void abort(Call call) {
    call.reply().integer(moves.abort(call.text(2), call.text(3)) ? 1 : 0);
  }

  private void keep(Call call) {
    call.reply().integer(moves.keep(call.text(2)) ? 1 : 0);
  }
}
