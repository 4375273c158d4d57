package io.baton.node.call;

import io.baton.node.stats.CommandStats;
import io.baton.protocol.command.CommandSpec;
import io.baton.protocol.command.CommandSpecs;
import io.baton.protocol.command.CommandTable;
import java.util.HashMap;
import java.util.Map;

/** Collects each family's handlers, and checks them against the declarations. */
public final class Handlers {
  private final Map<String, Handler> byName = new HashMap<>();

  /** The name is the declaration's, such as {@code get} or {@code config|set}. */
  public Handlers add(String name, Handler handler) {
    if (byName.put(name, handler) != null) {
      throw new IllegalStateException("two handlers for " + name);
    }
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

  public CommandTable<Command> toTable() {
    CommandTable<Command> table = CommandTable.of(CommandSpecs.ALL, this::take);
    if (!byName.isEmpty()) {
      throw new IllegalStateException("no declaration for " + byName.keySet());
    }
    return table;
  }

  private Command take(CommandSpec spec) {
    Handler handler = byName.remove(spec.name());
    if (handler == null) {
      throw new IllegalStateException("no handler for " + spec.name());
    }
    return new Command(spec, handler, new CommandStats());
  }
}
