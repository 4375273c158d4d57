package io.baton.protocol.command;

import static io.baton.protocol.command.CommandSpec.command;

import java.util.List;
import java.util.stream.Stream;

/** Every command that Baton has. */
public final class CommandSpecs {
  public static final List<CommandSpec> ALL =
      Stream.of(
              BitmapSpecs.ALL,
              ClusterSpecs.ALL,
              ConnectionSpecs.ALL,
              ClientSpecs.ALL,
              GenericSpecs.ALL,
              GeoSpecs.ALL,
              HashSpecs.ALL,
              HyperLogLogSpecs.ALL,
              ListSpecs.ALL,
              MoveSpecs.ALL,
              MigrateSpecs.ALL,
              ObjectSpecs.ALL,
              PersistenceSpecs.ALL,
              PubSubSpecs.ALL,
              ReplicationSpecs.ALL,
              ScriptingSpecs.ALL,
              ServerSpecs.ALL,
              SetSpecs.ALL,
              SortSpecs.ALL,
              SortedSetSpecs.ALL,
              StreamSpecs.ALL,
              StringSpecs.ALL,
              TransactionSpecs.ALL,
              HelpSpecs.ALL)
          .flatMap(List::stream)
          .toList();

  private CommandSpecs() {}

  public static List<CommandSpec> subcommandsOf(CommandSpec command) {
    return ALL.stream().filter(spec -> spec.name().startsWith(command.name() + "|")).toList();
  }
}
