package io.baton.protocol.command;

import static io.baton.protocol.command.AclCategory.CONNECTION;
import static io.baton.protocol.command.AclCategory.DANGEROUS;
import static io.baton.protocol.command.AclCategory.KEYSPACE;
import static io.baton.protocol.command.CommandFlag.ADMIN;
import static io.baton.protocol.command.CommandFlag.FAST;
import static io.baton.protocol.command.CommandFlag.LOADING;
import static io.baton.protocol.command.CommandFlag.NOSCRIPT;
import static io.baton.protocol.command.CommandFlag.READONLY;
import static io.baton.protocol.command.CommandFlag.STALE;
import static io.baton.protocol.command.CommandFlag.WRITE;
import static io.baton.protocol.command.CommandSpec.command;
import static io.baton.protocol.command.ProxyPolicy.ANY_NODE;
import static io.baton.protocol.command.ProxyPolicy.Merge.FIRST;
import static io.baton.protocol.command.ProxyPolicy.Merge.SUM;
import static io.baton.protocol.command.ProxyPolicy.STATELESS;

import io.baton.protocol.command.ProxyPolicy.AllKeys;
import io.baton.protocol.command.ProxyPolicy.AllShards;
import io.baton.protocol.command.ProxyPolicy.Emulated;
import io.baton.protocol.command.ProxyPolicy.InMulti;
import java.util.List;

/** Commands about the node as a whole. */
final class ServerSpecs {

  static final List<CommandSpec> ALL =
      CommandSpec.group(
          "server",
          command("dbsize", 1, "Counts the database's keys.")
              .flags(READONLY, FAST)
              .categories(KEYSPACE)
              .tips("request_policy:all_shards", "response_policy:agg_sum")
              .proxy(new AllKeys(SUM)),
          command(
                  "flushdb",
                  -1,
                  "Empties the database at once, and frees its memory in the background.")
              .syntax("[ASYNC | SYNC]")
              .flags(WRITE)
              .categories(KEYSPACE, DANGEROUS)
              .tips("request_policy:all_shards", "response_policy:all_succeeded")
              .proxy(new AllKeys(FIRST)),
          command("flushall", -1, "Empties every database, and saves if save points are set.")
              .syntax("[ASYNC | SYNC]")
              .flags(WRITE)
              .categories(KEYSPACE, DANGEROUS)
              .tips("request_policy:all_shards", "response_policy:all_succeeded")
              .proxy(new AllKeys(FIRST)),
          command("swapdb", 3, "Exchanges the keys of two databases.")
              .syntax("index1 index2")
              .flags(WRITE, FAST)
              .categories(KEYSPACE, DANGEROUS)
              .proxy(new AllShards(FIRST)),
          command("time", 1, "Gives the Unix time, as seconds and microseconds.")
              .flags(LOADING, STALE, FAST)
              .tips("nondeterministic_output")
              .proxy(STATELESS),
          command("info", -1, "Reports the node's state and totals.")
              .syntax("[section ...]")
              .flags(LOADING, STALE)
              .categories(DANGEROUS)
              .tips(
                  "nondeterministic_output", "request_policy:all_shards", "response_policy:special")
              .proxy(new Emulated(InMulti.IF_STANDALONE)),
          command("config", -2, "Reads and changes the node's settings."),
          command("config|get", -3, "Gives the settings whose names match a pattern.")
              .syntax("pattern [pattern ...]")
              .flags(ADMIN, NOSCRIPT, LOADING, STALE)
              .proxy(ANY_NODE),
          command("config|set", -4, "Changes settings, all or none.")
              .syntax("name value [name value ...]")
              .flags(ADMIN, NOSCRIPT, LOADING, STALE)
              .tips("request_policy:all_nodes", "response_policy:all_succeeded")
              .proxy(new Emulated(InMulti.NEVER)),
          command("monitor", 1, "Shows every command that the node runs.")
              .flags(ADMIN, NOSCRIPT, LOADING, STALE),
          command("keystats", 1, "Lists the hottest and the biggest keys, and the largest replies.")
              .flags(ADMIN, NOSCRIPT, STALE)
              .tips("request_policy:all_nodes", "nondeterministic_output"),
          command("config|rewrite", 2, "Writes the present settings to the configuration file.")
              .flags(ADMIN, NOSCRIPT, LOADING, STALE)
              .tips("request_policy:all_nodes", "response_policy:all_succeeded"),
          command("config|resetstat", 2, "Sets the totals in INFO to zero.")
              .flags(ADMIN, NOSCRIPT, LOADING, STALE)
              .tips("request_policy:all_nodes", "response_policy:all_succeeded"),
          command("command", -1, "Gives every command's arity, flags and key positions.")
              .flags(LOADING, STALE)
              .categories(CONNECTION)
              .tips("nondeterministic_output_order")
              .proxy(STATELESS),
          command("command|count", 2, "Counts the commands, without their subcommands.")
              .flags(LOADING, STALE)
              .categories(CONNECTION)
              .proxy(STATELESS),
          command(
                  "command|info",
                  -2,
                  "Gives the arity, flags and key positions of some commands, or of all.")
              .syntax("[name ...]")
              .flags(LOADING, STALE)
              .categories(CONNECTION)
              .tips("nondeterministic_output_order")
              .proxy(STATELESS),
          command(
                  "command|docs",
                  -2,
                  "Gives the summary and arguments of some commands, or of all.")
              .syntax("[name ...]")
              .flags(LOADING, STALE)
              .categories(CONNECTION)
              .tips("nondeterministic_output_order")
              .proxy(STATELESS),
          command("command|list", -2, "Names the commands and subcommands.")
              .syntax("[FILTERBY (ACLCAT category | PATTERN pattern | MODULE name)]")
              .flags(LOADING, STALE)
              .categories(CONNECTION)
              .tips("nondeterministic_output_order")
              .proxy(STATELESS),
          command("command|getkeys", -3, "Picks the keys out of a request.")
              .syntax("command [argument ...]")
              .flags(LOADING, STALE)
              .categories(CONNECTION)
              .proxy(STATELESS),
          command(
                  "command|getkeysandflags",
                  -3,
                  "Picks the keys out of a request, with what it does to each.")
              .syntax("command [argument ...]")
              .flags(LOADING, STALE)
              .categories(CONNECTION)
              .proxy(STATELESS));

  private ServerSpecs() {}
}
