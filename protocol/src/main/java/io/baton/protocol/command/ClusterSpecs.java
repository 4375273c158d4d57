package io.baton.protocol.command;

import static io.baton.protocol.command.CommandSpec.command;

import java.util.List;

/** Commands that form and describe a cluster. */
final class ClusterSpecs {
  static final List<CommandSpec> ALL =
      CommandSpec.group(
          "cluster", command("cluster", -2, "Forms, changes and describes a cluster."));

  private ClusterSpecs() {}
}
