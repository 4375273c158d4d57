package io.baton.node.dispatch;

import io.baton.node.call.Call;
import io.baton.node.call.Command;
import io.baton.node.call.CommandException;
import io.baton.node.client.Connection;
import io.baton.protocol.command.CommandErrors;
import io.baton.protocol.command.CommandFlag;
import io.baton.protocol.command.CommandSpec;
import io.baton.protocol.command.CommandTable;

/** The errors for a request that is not a command, is malformed, or does not suit its client. */
final class Refusals {
  private Refusals() {}

  static void requireAllowedNow(Connection connection, CommandSpec spec) {
    if (connection.isMonitor()
        && (spec.has(CommandFlag.READONLY)
            || spec.has(CommandFlag.WRITE)
            || spec.has(CommandFlag.MAY_WRITE))) {
      throw new CommandException("ERR Replica can't interact with the keyspace");
    }
    String refusal = connection.onlyListens() ? CommandErrors.forSubscriber(spec) : null;
    if (refusal != null) {
      throw new CommandException(refusal);
    }
  }

  static Command requireWellFormed(Call call, CommandTable<Command> table) {
    Command command = call.command();
    if (command == null) {
      throw new CommandException(CommandErrors.unknown(call.request(), table));
    }
    if (!command.spec().accepts(call.count())) {
      throw CommandException.wrongArity(command.spec().name());
    }
    return command;
  }
}
