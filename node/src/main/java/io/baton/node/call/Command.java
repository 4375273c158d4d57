package io.baton.node.call;

import static java.util.Objects.requireNonNull;

import io.baton.node.stats.CommandStats;
import io.baton.protocol.command.CommandSpec;
import org.jspecify.annotations.Nullable;

/** A command's declaration joined with its handler and its totals. */
public final class Command {
  private final CommandSpec spec;
  private final CommandStats stats = new CommandStats();

  /** Comes later than the table, which the handlers' own collaborators need. */
  private @Nullable Handler handler;

  Command(CommandSpec spec) {
    this.spec = spec;
  }

  public CommandSpec spec() {
    return spec;
  }

  public CommandStats stats() {
    return stats;
  }

  public Handler handler() {
    return requireNonNull(handler);
  }

  boolean hasHandler() {
    return handler != null;
  }

  void setHandler(Handler handler) {
    this.handler = handler;
  }
}
