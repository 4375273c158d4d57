package io.baton.node.client;

import io.baton.node.command.Call;
import io.baton.node.command.Command;
import io.baton.node.command.CommandException;
import io.baton.node.diagnostics.Monitors;
import io.baton.protocol.command.CommandFlag;
import io.baton.protocol.command.CommandSpec;
import io.baton.protocol.command.CommandTable;
import java.util.Locale;
import java.util.regex.Pattern;

/** The errors for a request that is not a command, is malformed, or does not suit its client. */
public final class Refusals {
  /** How much of a client's input an error quotes. */
  private static final int MAX_QUOTED = 128;

  private static final Pattern FOR_LISTENERS =
      Pattern.compile("[ps]?(un)?subscribe|ping|quit|reset");

  private Refusals() {}

  static void requireAllowedNow(Connection connection, CommandSpec spec, Monitors monitors) {
    if (monitors.includes(connection)
        && (spec.has(CommandFlag.READONLY)
            || spec.has(CommandFlag.WRITE)
            || spec.has(CommandFlag.MAY_WRITE))) {
      throw new CommandException("ERR Replica can't interact with the keyspace");
    }
    if (connection.onlyListens() && !FOR_LISTENERS.matcher(spec.name()).matches()) {
      throw new CommandException(
          "ERR Can't execute '"
              + spec.name()
              + "': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in"
              + " this context");
    }
  }

  static Command requireWellFormed(Call call, CommandTable<Command> table) {
    Command command = call.command();
    if (command == null) {
      throw new CommandException(
          table.knowsFirstWord(call.request()) ? unknownSubcommand(call) : unknownCommand(call));
    }
    if (!command.spec().accepts(call.count())) {
      throw CommandException.wrongArity(command.spec().name());
    }
    return command;
  }

  public static String unknownSubcommand(Call call) {
    String name = call.text(0).toUpperCase(Locale.ROOT);
    return "ERR unknown subcommand '" + quote(call, 1, 0) + "'. Try " + name + " HELP.";
  }

  private static String unknownCommand(Call call) {
    StringBuilder arguments = new StringBuilder();
    for (int i = 1; i < call.count() && arguments.length() < MAX_QUOTED; i++) {
      String argument = quote(call, i, arguments.length());
      arguments.append('\'').append(argument).append("' ");
    }
    return "ERR unknown command '"
        + quote(call, 0, 0)
        + "', with args beginning with: "
        + arguments;
  }

  private static String quote(Call call, int position, int alreadyQuoted) {
    String text = call.text(position);
    return text.substring(0, Math.min(text.length(), MAX_QUOTED - alreadyQuoted));
  }
}
