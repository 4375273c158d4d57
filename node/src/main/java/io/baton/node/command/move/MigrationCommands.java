package io.baton.node.command.move;

import io.baton.cluster.Cluster;
import io.baton.cluster.model.NodeId;
import io.baton.cluster.move.Move;
import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.call.Replies;
import io.baton.node.config.Directives;
import io.baton.node.config.Settings;
import io.baton.node.host.Environment;
import io.baton.node.move.JobReport;
import io.baton.node.move.Moves;
import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** The operator's commands: CLUSTER MIGRATESLOTS, GETSLOTMIGRATIONS and CANCELSLOTMIGRATIONS. */
public final class MigrationCommands {
  private final Settings settings;
  private final Environment environment;
  private final Cluster cluster;
  private final Moves moves;

  public MigrationCommands(
      Settings settings, Environment environment, Cluster cluster, Moves moves) {
    this.settings = settings;
    this.environment = environment;
    this.cluster = cluster;
    this.moves = moves;
  }

  public void addTo(Handlers handlers) {
    handlers
        .add("cluster|migrateslots", this::migrate)
        .add("cluster|getslotmigrations", this::list)
        .add("cluster|cancelslotmigrations", this::cancel);
  }

  private void migrate(Call call) {
    NodeId myself = cluster.topology().myself().id();
    List<Move> asked = new ArrayList<>();
    BitSet named = new BitSet();
    int at = 2;
    while (at < call.count()) {
      // valkey-cli 9.1 sends this word with the NUL that ends it in C.
      if (!call.is(at, "SLOTSRANGE") && !call.is(at, "SLOTSRANGE\0")) {
        throw CommandException.syntax();
      }
      at++;
      BitSet slots = new BitSet();
      for (; at < call.count() && !call.is(at, "NODE"); at += 2) {
        addRange(call, at, slots, named);
      }
      if (slots.isEmpty() || at + 1 >= call.count()) {
        throw CommandException.syntax();
      }
      asked.add(
          new Move(
              environment.newId(), myself, target(call, at + 1, myself), SlotSet.copyOf(slots)));
      at += 2;
    }
    moves.migrate(asked);
    call.reply().ok();
  }

  private static void addRange(Call call, int at, BitSet slots, BitSet named) {
    int first = slot(call, at);
    if (at + 1 == call.count() || call.is(at + 1, "NODE")) {
      throw new CommandException("ERR No end slot for final slot range");
    }
    int last = slot(call, at + 1);
    if (first > last) {
      throw new CommandException(
          "ERR Start slot number " + first + " is greater than end slot number " + last + ".");
    }
    if (!named.get(first, last + 1).isEmpty()) {
      throw new CommandException(
          "ERR Slot range " + first + "-" + last + " overlaps with a previous range.");
    }
    slots.set(first, last + 1);
    named.set(first, last + 1);
  }

  private static int slot(Call call, int position) {
    return (int) call.integer(position, 0, KeySlot.COUNT - 1, "ERR Invalid or out of range slot");
  }

  private static NodeId target(Call call, int position, NodeId myself) {
    if (call.is(position, myself.hex())) {
      throw new CommandException("ERR Target node can not be this node.");
    }
    try {
      return new NodeId(call.text(position));
    } catch (IllegalArgumentException e) {
      throw new CommandException("ERR Invalid node name: " + call.text(position));
    }
  }

  private void cancel(Call call) {
    if (!moves.cancelExports()) {
      throw new CommandException("ERR No migrations ongoing");
    }
    call.reply().ok();
  }

  private void list(Call call) {
    long ended =
        Math.min(settings.get(Directives.CLUSTER_SLOT_MIGRATION_LOG_MAX_LEN), Integer.MAX_VALUE);
    List<JobReport> reports =
        moves.reports().stream().limit(moves.openReports().size() + ended).toList();
    call.reply().array(reports.size());
    reports.forEach(report -> describe(report, call.reply()));
  }

  /** Valkey's twelve fields, in its order, and then Baton's. */
  private static void describe(JobReport job, Replies reply) {
    reply.map(16);
    field(reply, "name", job.move().id());
    field(reply, "operation", job.side() == Move.Side.SOURCE ? "EXPORT" : "IMPORT");
    field(reply, "slot_ranges", ranges(job.move().slots()));
    field(reply, "target_node", job.move().target().hex());
    field(reply, "source_node", job.move().source().hex());
    field(reply, "create_time", job.createdMillis() / 1000);
    field(reply, "last_update_time", job.updatedMillis() / 1000);
    field(reply, "last_ack_time", job.heardMillis() / 1000);
    field(reply, "state", job.state());
    field(reply, "message", job.message());
    field(reply, "cow_size", job.figures().retainedBytes());
    field(reply, "remaining_repl_size", job.figures().gapBytes());
    field(reply, "total_bytes", job.figures().totalBytes());
    field(reply, "copied_bytes", job.figures().copiedBytes());
    field(reply, "hold_usec", job.figures().holdMicros());
    field(reply, "attempts", job.figures().attempts());
  }

  /** Here even a lone slot is written as a range. */
  private static String ranges(SlotSet slots) {
    return String.join(" ", slots.ranges().stream().map(r -> r.first() + "-" + r.last()).toList());
  }

  private static void field(Replies reply, String name, String value) {
    reply.bulk(name);
    reply.bulk(value);
  }

  private static void field(Replies reply, String name, long value) {
    reply.bulk(name);
    reply.integer(value);
  }
}
