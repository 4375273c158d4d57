package io.baton.node.command.move;

import io.baton.cluster.Cluster;
import io.baton.cluster.membership.Topology;
import io.baton.cluster.model.NodeId;
import io.baton.cluster.move.Move;
import io.baton.cluster.move.MoveMessage;
import io.baton.cluster.move.SourceSide;
import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.client.Connection;
import io.baton.node.client.Connection.Deferred;
import io.baton.node.host.BusyScript;
import io.baton.node.move.Moves;
import io.baton.node.replication.Acks;
import io.baton.protocol.SlotSet;
import java.util.function.Supplier;

/** The commands of the move protocol, which a driver or the other side of a job sends. */
public final class MoveCommands {
  private final Cluster cluster;
  private final BusyScript busyScript;
  private final Moves moves;

  public MoveCommands(Cluster cluster, Moves moves, BusyScript busyScript) {
    this.cluster = cluster;
    this.busyScript = busyScript;
    this.moves = moves;
  }

  public void addTo(Handlers handlers) {
    handlers
        .add("cluster|slotrepl", this::slotRepl)
        .add("cluster|slotpsync", this::slotPsync)
        .add("cluster|slotreplwait", this::slotReplWait)
        .add("cluster|slotsettle", this::slotSettle);
  }

  private void slotRepl(Call call) {
    NodeId myself = myself();
    Move move =
        parse(
            () ->
                new Move(
                    call.text(2), new NodeId(call.text(3)), myself, SlotSet.parse(call.text(4))));
    moves.startImport(move, call.integer(5, 0, Long.MAX_VALUE, "ERR Invalid size"));
    call.reply().ok();
  }

  private void slotPsync(Call call) {
    NodeId myself = myself();
    requireVersion(call);
    Move move =
        parse(
            () ->
                new Move(
                    call.text(3), myself, new NodeId(call.text(4)), SlotSet.parse(call.text(5))));
    moves.startExport(
        move,
        () -> {
          call.reply().ok();
          return busyScript.shield(Connection.of(call).detach());
        });
  }

  private void slotReplWait(Call call) {
    moves.handOver(call.text(2), () -> new HandoverReply(Connection.of(call).defer()));
  }

  private void slotSettle(Call call) {
    Topology topology = cluster.topology();
    requireVersion(call);
    if (!call.text(4).equals(topology.shardOf(topology.myself()).hex())) {
      throw new CommandException("ERR This is node " + myself() + ", of another shard");
    }
    MoveMessage question = parse(() -> MoveMessage.parse(call.text(6)));
    if (!(question instanceof MoveMessage.Released || question instanceof MoveMessage.Pending)) {
      throw new CommandException("ERR The question must be RELEASED or PENDING");
    }
    String id = call.text(3);
    boolean known = moves.isOpen(id);
    String answer = moves.settle(id, question).text();
    if (known || call.text(5).equals(myself().hex())) {
      call.reply().bulk(answer);
      return;
    }
    // A primary that was replaced before the job began would not know of it either.
    Deferred deferred = Connection.of(call).defer();
    Acks.Wait wait = moves.whenStillPrimary(() -> deferred.reply(reply -> reply.bulk(answer)));
    deferred.whenOver(wait::cancel);
  }

  private NodeId myself() {
    return cluster.topology().myself().id();
  }

  private static void requireVersion(Call call) {
    int version = MoveMessage.VERSION;
    call.integer(
        2, version, version, "ERR This node speaks version " + version + " of the move protocol");
  }

  static <T> T parse(Supplier<T> arguments) {
    try {
      return arguments.get();
    } catch (IllegalArgumentException e) {
      throw new CommandException("ERR Invalid argument: " + e.getMessage());
    }
  }

  private record HandoverReply(Deferred deferred) implements SourceSide.Handover {
    @Override
    public void succeeded(long holdMicros) {
      deferred.reply(reply -> reply.integer(holdMicros));
    }

    @Override
    public void rolledBack(String reason, boolean targetBusy) {
      deferred.fail((targetBusy ? "BUSY" : "ERR") + " The handover was rolled back: " + reason);
    }
  }
}
