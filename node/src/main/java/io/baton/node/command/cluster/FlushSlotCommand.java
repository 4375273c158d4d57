package io.baton.node.command.cluster;

import io.baton.cluster.Cluster;
import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handler;
import io.baton.node.move.Moves;
import io.baton.node.replication.Replication;
import io.baton.protocol.SlotSet;

/** CLUSTER FLUSHSLOT. The keys go at once, and their memory is freed in the background. */
record FlushSlotCommand(Cluster cluster, Moves moves, Replication replication) implements Handler {
  @Override
  public void run(Call call) {
    if (call.count() > 4) {
      throw CommandException.subcommandSyntax(call);
    }
    SlotSet slot = SlotSet.of(ClusterCommands.slot(call, 2));
    if (call.count() == 4 && !call.is(3, "ASYNC") && !call.is(3, "SYNC")) {
      throw CommandException.syntax();
    }
    ClusterCommands.requireNotMoving(cluster, moves, slot);
    call.session().databases().forEach(database -> database.dropSlots(slot));
    // Redis and older Valkeys would pass over the command, and keep the keys.
    replication.slotsMoved();
    call.replicateOutsideSlots();
    call.reply().ok();
  }
}
