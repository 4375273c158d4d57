package io.baton.node.config;

import static io.baton.node.config.Syntax.require;

import io.baton.protocol.command.CommandSpec;
import io.baton.protocol.command.CommandSpecs;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** What the {@code rename-command} lines add up to. */
public final class RenamedCommands {
  /** What nodes, the controller and the proxy send to a node, under the declared names. */
  private static final List<String> USED_BY_BATON =
      List.of(
          "auth",
          "client",
          "cluster",
          "exec",
          "failover",
          "group",
          "hello",
          "info",
          "multi",
          "ping",
          "psync",
          "replconf",
          "replicaof",
          "reset",
          "role",
          "select");

  private final Map<String, String> newNames = new TreeMap<>();

  /** By declared name. The new name of a command that is disabled is empty. */
  public Map<String, String> newNames() {
    return Collections.unmodifiableMap(newNames);
  }

  /** The declared names of those that are renamed although Baton itself sends them. */
  public List<String> usedByBaton() {
    return USED_BY_BATON.stream().filter(newNames::containsKey).toList();
  }

  /** The command or subcommand that clients know by this name, such as {@code config|get}. */
  public Optional<CommandSpec> find(String name) {
    String word = name.split("\\|", -1)[0];
    String declared =
        newNames.entrySet().stream()
            .filter(entry -> !word.isEmpty() && entry.getValue().equalsIgnoreCase(word))
            .map(Map.Entry::getKey)
            .findAny()
            .orElse(newNames.containsKey(word.toLowerCase(Locale.ROOT)) ? "" : word);
    return CommandSpecs.named(declared + name.substring(word.length()));
  }

  public boolean isDisabled(CommandSpec spec) {
    return "".equals(newNames.get(spec.name().split("\\|", -1)[0]));
  }

  void rename(String from, String to) {
    Optional<CommandSpec> command = find(from).filter(spec -> !spec.isSubcommand());
    if (command.isEmpty()) {
      require(CommandSpecs.isOnlyInPeers(from), "No such command in rename-command");
      return;
    }
    require(find(to).isEmpty() || find(to).equals(command), "Target command name already exists");
    require(!to.contains("|"), "a command's name cannot have a '|'");
    if (to.equalsIgnoreCase(command.get().name())) {
      newNames.remove(command.get().name());
    } else {
      newNames.put(command.get().name(), to);
    }
  }
}
