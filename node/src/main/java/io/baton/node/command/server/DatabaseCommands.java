package io.baton.node.command.server;

import io.baton.node.command.Call;
import io.baton.node.command.Handlers;

/** Commands on whole databases. */
public final class DatabaseCommands {
  private DatabaseCommands() {}

  public static void addTo(Handlers handlers) {
    handlers.add("dbsize", DatabaseCommands::size);
  }

  private static void size(Call call) {
    call.reply().integer(call.database().keyspace().size());
  }
}
