package io.baton.node;

import io.baton.node.command.Command;
import io.baton.node.command.Handlers;
import io.baton.node.command.cluster.ClusterCommands;
import io.baton.node.command.connection.ConnectionCommands;
import io.baton.node.command.generic.KeyCommands;
import io.baton.node.command.move.MigrationCommands;
import io.baton.node.command.move.MoveCommands;
import io.baton.node.command.persistence.PersistenceCommands;
import io.baton.node.command.replication.ReplicationCommands;
import io.baton.node.command.server.DatabaseCommands;
import io.baton.node.command.string.StringCommands;
import io.baton.protocol.command.CommandTable;

/** Lists the families of commands. */
final class CommandFamilies {
  private CommandFamilies() {}

  static CommandTable<Command> table(Node node) {
    Handlers handlers = new Handlers();
    ClusterCommands.addTo(handlers, node);
    new MigrationCommands(node).addTo(handlers);
    new MoveCommands(node).addTo(handlers);
    new PersistenceCommands(node).addTo(handlers);
    new ReplicationCommands(node).addTo(handlers);

    ConnectionCommands.addTo(handlers);
    DatabaseCommands.addTo(handlers);
    KeyCommands.addTo(handlers);
    StringCommands.addTo(handlers);
    return handlers.toTable();
  }
}
