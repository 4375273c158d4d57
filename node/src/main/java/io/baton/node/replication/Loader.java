package io.baton.node.replication;

import io.baton.node.call.Command;
import io.baton.node.call.Replayer;
import io.baton.node.data.Dataset;
import io.baton.node.persistence.Persistence;
import io.baton.node.snapshot.ShardState;
import io.baton.node.snapshot.Snapshots;
import io.baton.protocol.command.CommandTable;

/** Puts what a primary sends into this node: a snapshot, and then commands. */
public record Loader(
    Dataset dataset,
    CommandTable<Command> commands,
    Snapshots snapshots,
    ShardState shard,
    Persistence persistence) {
  Replayer newReplayer(Replayer.Control control) {
    var replayer = new Replayer(commands, dataset, dataset.databasesForReplay(), control);
    replayer.undoFailedTransactions();
    return replayer;
  }
}
