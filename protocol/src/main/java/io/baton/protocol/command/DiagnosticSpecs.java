package io.baton.protocol.command;

import static io.baton.protocol.command.CommandFlag.ADMIN;
import static io.baton.protocol.command.CommandFlag.FAST;
import static io.baton.protocol.command.CommandFlag.LOADING;
import static io.baton.protocol.command.CommandFlag.NOSCRIPT;
import static io.baton.protocol.command.CommandFlag.NO_ASYNC_LOADING;
import static io.baton.protocol.command.CommandFlag.READONLY;
import static io.baton.protocol.command.CommandFlag.STALE;
import static io.baton.protocol.command.CommandSpec.command;
import static io.baton.protocol.command.ProxyPolicy.ANY_NODE;

import java.util.List;

/** Commands that tell where a node's time and memory go, and what it is. */
final class DiagnosticSpecs {
  private static final String NONDETERMINISTIC = "nondeterministic_output";
  private static final String ALL_NODES = "request_policy:all_nodes";
  private static final String ALL_SHARDS = "request_policy:all_shards";
  private static final String SPECIAL = "response_policy:special";
  private static final String SUM = "response_policy:agg_sum";
  private static final String ALL_SUCCEEDED = "response_policy:all_succeeded";
  private static final String LOG = "<SLOW | LARGE-REQUEST | LARGE-REPLY>";

  static final List<CommandSpec> ALL =
      CommandSpec.group(
          "server",
          command("slowlog", -2, "Reads and clears the log of slow commands."),
          command("slowlog|get", -2, "Gives the latest slow commands: 10, or all for -1.")
              .syntax("[count]")
              .flags(ADMIN, LOADING, STALE)
              .tips(ALL_NODES, NONDETERMINISTIC),
          command("slowlog|len", 2, "Counts the slow commands in the log.")
              .flags(ADMIN, LOADING, STALE)
              .tips(ALL_NODES, SUM, NONDETERMINISTIC),
          command("slowlog|reset", 2, "Empties the log of slow commands.")
              .flags(ADMIN, LOADING, STALE)
              .tips(ALL_NODES, ALL_SUCCEEDED),
          command("commandlog", -2, "Reads and clears the logs of slow and of large commands."),
          command("commandlog|get", 4, "Gives the latest entries of a log, or all for -1.")
              .syntax("count " + LOG)
              .flags(ADMIN, LOADING, STALE)
              .tips(ALL_NODES, NONDETERMINISTIC),
          command("commandlog|len", 3, "Counts the entries of a log.")
              .syntax(LOG)
              .flags(ADMIN, LOADING, STALE)
              .tips(ALL_NODES, SUM, NONDETERMINISTIC),
          command("commandlog|reset", 3, "Empties a log.")
              .syntax(LOG)
              .flags(ADMIN, LOADING, STALE)
              .tips(ALL_NODES, ALL_SUCCEEDED),
          command("latency", -2, "Tells what has kept clients waiting."),
          command("latency|latest", 2, "Gives each event's latest, worst and total milliseconds.")
              .flags(ADMIN, NOSCRIPT, LOADING, STALE)
              .tips(NONDETERMINISTIC, ALL_NODES, SPECIAL),
          command("latency|history", 3, "Gives an event's latest spikes.")
              .syntax("event")
              .flags(ADMIN, NOSCRIPT, LOADING, STALE)
              .tips(NONDETERMINISTIC, ALL_NODES, SPECIAL),
          command("latency|graph", 3, "Draws an event's latest spikes.")
              .syntax("event")
              .flags(ADMIN, NOSCRIPT, LOADING, STALE)
              .tips(NONDETERMINISTIC, ALL_NODES, SPECIAL),
          command("latency|doctor", 2, "Explains the spikes, and what to do about them.")
              .flags(ADMIN, NOSCRIPT, LOADING, STALE)
              .tips(NONDETERMINISTIC, ALL_NODES, SPECIAL),
          command("latency|histogram", -2, "Counts commands' runs by how long they took.")
              .syntax("[command ...]")
              .flags(ADMIN, NOSCRIPT, LOADING, STALE)
              .tips(NONDETERMINISTIC, ALL_NODES, SPECIAL),
          command("latency|reset", -2, "Forgets the spikes of some events, or of all.")
              .syntax("[event ...]")
              .flags(ADMIN, NOSCRIPT, LOADING, STALE)
              .tips(ALL_NODES, SUM),
          command("memory|stats", 2, "Tells what the node's memory is used for.")
              .tips(NONDETERMINISTIC, ALL_SHARDS, SPECIAL),
          command("memory|doctor", 2, "Says where memory is wasted, and what to do about it.")
              .tips(NONDETERMINISTIC, ALL_SHARDS, SPECIAL),
          command("memory|malloc-stats", 2, "Describes the store's memory and the JVM's heap.")
              .flags(LOADING)
              .tips(NONDETERMINISTIC, ALL_SHARDS, SPECIAL),
          command("memory|purge", 2, "Gives the JVM's garbage back to the system.")
              .flags(LOADING)
              .tips(ALL_SHARDS, ALL_SUCCEEDED),
          command("lolwut", -1, "Names Baton's version.")
              .syntax("[VERSION version]")
              .flags(READONLY, FAST)
              .proxy(ANY_NODE),
          command("module", -2, "Tells tools that there are no modules."),
          command("module|list", 2, "Gives an empty list.")
              .flags(ADMIN, NOSCRIPT)
              .tips("nondeterministic_output_order")
              .proxy(ANY_NODE),
          command("module|load", -3, "Is refused.")
              .syntax("path [argument ...]")
              .flags(ADMIN, NOSCRIPT, NO_ASYNC_LOADING),
          command("module|loadex", -3, "Is refused.")
              .syntax("path [CONFIG name value ...] [ARGS argument ...]")
              .flags(ADMIN, NOSCRIPT, NO_ASYNC_LOADING),
          command("module|unload", 3, "Is refused.")
              .syntax("name")
              .flags(ADMIN, NOSCRIPT, NO_ASYNC_LOADING));

  private DiagnosticSpecs() {}
}
