package io.baton.node.call;

import io.baton.protocol.command.CommandSpec;
import io.baton.protocol.command.CommandSpecs;
import io.baton.protocol.command.CommandTable;
import java.util.HashMap;
import java.util.Map;

/** Collects each family's handlers, and checks them against the declarations. */
public final class Handlers {
  private final Map<String, Command> byName = new HashMap<>();
  private final CommandTable<Command> table;

  /** Takes the new names of renamed commands, by their declared ones. */
  public Handlers(Map<String, String> newNames) {
    table = CommandTable.of(CommandSpecs.ALL, this::declare).renamed(newNames);
  }

  /** Every command. Each can run once it has been given its handler. */
  public CommandTable<Command> table() {
    return table;
  }

  /** The name is the declaration's, such as {@code get} or {@code config|set}. */
  public Handlers add(String name, Handler handler) {
    Command command = byName.get(name);
    if (command == null) {
      throw new IllegalStateException("no declaration for " + name);
    }
    if (command.hasHandler()) {
      throw new IllegalStateException("two handlers for " + name);
    }
    command.setHandler(handler);
    return this;
  }

  /** Gives one handler to all the subcommands of a container that have none yet. */
  public Handlers addRest(String container, Handler handler) {
    byName.forEach(
        (name, command) -> {
          if (name.startsWith(container + "|") && !command.hasHandler()) {
            command.setHandler(handler);
          }
        });
    return this;
  }

  /** A command that is nothing but its subcommands. */
  public Handlers addContainer(String name) {
    return add(
        name,
        _ -> {
          throw CommandException.wrongArity(name);
        });
  }

  public void requireComplete() {
    byName.forEach(
        (name, command) -> {
          if (!command.hasHandler()) {
            throw new IllegalStateException("no handler for " + name);
          }
        });
  }

  private Command declare(CommandSpec spec) {
    var command = new Command(spec);
    byName.put(spec.name(), command);
    return command;
  }
}
