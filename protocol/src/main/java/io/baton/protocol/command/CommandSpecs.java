package io.baton.protocol.command;

import static io.baton.protocol.command.CommandSpec.command;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Every command that Baton has. */
public final class CommandSpecs {
  public static final List<CommandSpec> ALL =
      Stream.of(
              AclSpecs.ALL,
              BitmapSpecs.ALL,
              ClusterSpecs.ALL,
              ConnectionSpecs.ALL,
              ClientSpecs.ALL,
              DiagnosticSpecs.ALL,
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

  private static final Map<String, List<CommandSpec>> BY_PARENT =
      ALL.stream()
          .collect(Collectors.groupingBy(CommandSpec::parentName, Collectors.toUnmodifiableList()));

  private static final Pattern ONLY_IN_PEERS =
      Pattern.compile(
          "(commandlog|debug|latency|lolwut|memory|module|pfdebug|pfselftest)(\\|[a-z-]+)?",
          Pattern.CASE_INSENSITIVE);

  private CommandSpecs() {}

  public static List<CommandSpec> subcommandsOf(CommandSpec command) {
    return BY_PARENT.getOrDefault(command.name(), List.of());
  }

  /** The command or subcommand with this name, in any letter case. */
  public static Optional<CommandSpec> named(String name) {
    return ALL.stream().filter(spec -> spec.name().equalsIgnoreCase(name)).findFirst();
  }

  /**
   * Whether Redis or Valkey has a command that Baton lacks. Their ACL and configuration files may
   * name it.
   */
  public static boolean isOnlyInPeers(String name) {
    return ONLY_IN_PEERS.matcher(name).matches();
  }
}
