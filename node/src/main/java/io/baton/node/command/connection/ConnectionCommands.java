package io.baton.node.command.connection;

import io.baton.node.command.Call;
import io.baton.node.command.CommandException;
import io.baton.node.command.Handlers;

/** PING and SELECT. */
public final class ConnectionCommands {
  private ConnectionCommands() {}

  public static void addTo(Handlers handlers) {
    handlers.add("ping", ConnectionCommands::ping).add("select", ConnectionCommands::select);
  }

  private static void ping(Call call) {
    switch (call.count()) {
      case 1 -> call.reply().status("PONG");
      case 2 -> call.reply().bulk(call.arg(1));
      default -> throw CommandException.wrongArity("ping");
    }
  }

  private static void select(Call call) {
    call.session().select(call.integer(1));
    call.reply().ok();
  }
}
