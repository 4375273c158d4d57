package io.baton.client;

import io.valkey.BuilderFactory;
import io.valkey.CommandArguments;
import io.valkey.Connection;
import io.valkey.HostAndPort;
import io.valkey.JedisClientConfig;
import io.valkey.Protocol;
import io.valkey.exceptions.JedisConnectionException;
import io.valkey.exceptions.JedisException;
import io.valkey.util.SafeEncoder;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The nodes of the group, as far as they have named each other, and what they know of commands. */
final class Nodes {
  private static final int MAX_LEARNED = 64;

  private final List<HostAndPort> seeds;
  private final JedisClientConfig config;
  private volatile List<HostAndPort> learned = List.of();
  private volatile List<HostAndPort> replicas = List.of();
  private volatile Set<String> readCommands = Set.of();

  Nodes(List<HostAndPort> seeds, JedisClientConfig config) {
    this.seeds = List.copyOf(seeds);
    this.config = config;
  }

  /** Whether the server counts a command as a read, so that it does no harm to send it twice. */
  boolean isRead(CommandArguments command) {
    return readCommands.contains(nameOf(command));
  }

  static String nameOf(CommandArguments command) {
    return SafeEncoder.encode(command.getCommand().getRaw()).toUpperCase(Locale.ROOT);
  }

  /** Asks the primary which replicas it has. */
  List<HostAndPort> replicas() {
    findPrimary(null);
    return replicas;
  }

  /**
   * Asks the nodes in turn. The seeds come before the others, since they may be a stable address.
   *
   * @param hint where to ask first
   * @throws JedisConnectionException if none is the primary
   */
  HostAndPort findPrimary(@Nullable HostAndPort hint) {
    Deque<HostAndPort> untried = new ArrayDeque<>(seeds);
    untried.addAll(learned);
    if (hint != null) {
      untried.addFirst(hint);
    }
    Map<HostAndPort, String> failures = new LinkedHashMap<>();
    while (!untried.isEmpty()) {
      HostAndPort node = untried.removeFirst();
      if (failures.containsKey(node)) {
        continue;
      }
      try (var connection = new Connection(node, config)) {
        List<?> role = (List<?>) connection.executeCommand(Protocol.Command.ROLE);
        if (text(role.get(0)).equals("master")) {
          learnFrom(node, connection, (List<?>) role.get(2));
          return node;
        }
        failures.put(node, "it is a replica");
        untried.addFirst(address(role.subList(1, role.size())));
      } catch (JedisException e) {
        failures.put(node, String.valueOf(e.getMessage()));
      }
    }
    throw new JedisConnectionException("no primary was found: " + failures);
  }

  private void learnFrom(HostAndPort primary, Connection connection, List<?> listed) {
    replicas = listed.stream().map(replica -> address((List<?>) replica)).toList();
    learned =
        Stream.of(List.of(primary), replicas, learned)
            .flatMap(List::stream)
            .distinct()
            .limit(MAX_LEARNED)
            .toList();
    if (readCommands.isEmpty()) {
      var list =
          new CommandArguments(Protocol.Command.COMMAND)
              .addObjects("LIST", "FILTERBY", "ACLCAT", "read");
      readCommands =
          BuilderFactory.STRING_LIST.build(connection.executeCommand(list)).stream()
              .map(name -> name.toUpperCase(Locale.ROOT))
              .collect(Collectors.toUnmodifiableSet());
    }
  }

  private static HostAndPort address(List<?> fields) {
    return new HostAndPort(text(fields.get(0)), Integer.parseInt(text(fields.get(1))));
  }

  private static String text(Object reply) {
    return reply instanceof byte[] bytes ? SafeEncoder.encode(bytes) : reply.toString();
  }
}
