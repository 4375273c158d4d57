package io.baton.node.call;

import static java.util.Objects.requireNonNull;

import io.baton.node.stats.CommandStats;
import io.baton.protocol.command.AclCategory;
import io.baton.protocol.command.CommandFlag;
import io.baton.protocol.command.CommandSpec;
import org.jspecify.annotations.Nullable;

/** A command's declaration joined with its handler and its totals. */
public final class Command {
  private final CommandSpec spec;
  private final MemberArguments members;
  private final boolean plain;
  private final CommandStats stats = new CommandStats();

  /** Comes later than the table, which the handlers' own collaborators need. */
  private @Nullable Handler handler;

  Command(CommandSpec spec) {
    this.spec = spec;
    this.plain =
        (spec.has(CommandFlag.READONLY) || spec.has(CommandFlag.WRITE))
            && !spec.has(CommandFlag.BLOCKING)
            && !spec.categories().contains(AclCategory.SCRIPTING)
            && !spec.categories().contains(AclCategory.DANGEROUS);
    this.members = MemberArguments.of(spec);
  }

  public CommandSpec spec() {
    return spec;
  }

  /** Whether it only reads or writes data, and so leaves its client and the node as they were. */
  public boolean isPlain() {
    return plain;
  }

  public CommandStats stats() {
    return stats;
  }

  public Handler handler() {
    return requireNonNull(handler);
  }

  MemberArguments members() {
    return members;
  }

  boolean hasHandler() {
    return handler != null;
  }

  void setHandler(Handler handler) {
    this.handler = handler;
  }
}
