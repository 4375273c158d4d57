package io.baton.protocol.command;

import java.util.List;
import java.util.stream.Stream;

/** Every command that Baton has. */
public final class CommandSpecs {
  public static final List<CommandSpec> ALL =
      Stream.of(
              ClusterSpecs.ALL,
              ConnectionSpecs.ALL,
              GenericSpecs.ALL,
              MoveSpecs.ALL,
              PersistenceSpecs.ALL,
              ReplicationSpecs.ALL,
              ServerSpecs.ALL,
              StringSpecs.ALL)
          .flatMap(List::stream)
          .toList();

  private CommandSpecs() {}
}
