package io.baton.protocol.command;

import static io.baton.protocol.command.AclCategory.SCRIPTING;
import static io.baton.protocol.command.CommandFlag.ALLOW_BUSY;
import static io.baton.protocol.command.CommandFlag.DENYOOM;
import static io.baton.protocol.command.CommandFlag.MAY_WRITE;
import static io.baton.protocol.command.CommandFlag.NOSCRIPT;
import static io.baton.protocol.command.CommandFlag.NO_MANDATORY_KEYS;
import static io.baton.protocol.command.CommandFlag.READONLY;
import static io.baton.protocol.command.CommandFlag.SKIP_MONITOR;
import static io.baton.protocol.command.CommandFlag.STALE;
import static io.baton.protocol.command.CommandFlag.WRITE;
import static io.baton.protocol.command.CommandSpec.command;
import static io.baton.protocol.command.KeySpec.Use.ACCESS;
import static io.baton.protocol.command.KeySpec.Use.RO;
import static io.baton.protocol.command.KeySpec.Use.RW;
import static io.baton.protocol.command.KeySpec.Use.UPDATE;
import static io.baton.protocol.command.ProxyPolicy.ANY_NODE;
import static io.baton.protocol.command.ProxyPolicy.BY_KEY_ON_PRIMARY;
import static io.baton.protocol.command.ProxyPolicy.Merge.FIRST;
import static io.baton.protocol.command.ProxyPolicy.Merge.MIN_BY_ELEMENT;
import static io.baton.protocol.command.ProxyPolicy.OWN_CONNECTION;

import io.baton.protocol.command.ProxyPolicy.AllShards;
import io.baton.protocol.command.ProxyPolicy.Emulated;
import io.baton.protocol.command.ProxyPolicy.InMulti;
import java.util.List;

/** Commands that load and run Lua scripts and functions. */
final class ScriptingSpecs {
  private static final String ALL_SHARDS = "request_policy:all_shards";
  private static final String ALL_NODES = "request_policy:all_nodes";
  private static final String ALL_SUCCEEDED = "response_policy:all_succeeded";
  private static final String ONE_SUCCEEDED = "response_policy:one_succeeded";

  static final List<CommandSpec> ALL =
      CommandSpec.group(
          "scripting",
          writing("eval", "script", "Runs a Lua script, and caches it."),
          reading("eval_ro", "script", "Runs a Lua script that may only read.")
              .proxy(BY_KEY_ON_PRIMARY),
          writing("evalsha", "sha1", "Runs a cached script."),
          reading("evalsha_ro", "sha1", "Runs a cached script that may only read.")
              .proxy(BY_KEY_ON_PRIMARY),
          writing("fcall", "function", "Runs a function."),
          reading("fcall_ro", "function", "Runs a function that is declared to only read.")
              .proxy(BY_KEY_ON_PRIMARY),
          command("script", -2, "Manages the cached scripts."),
          managing("script|debug", -3, "Accepts only NO: there is no debugger.")
              .syntax("YES | SYNC | NO")
              .proxy(OWN_CONNECTION),
          managing("script|exists", -3, "Tells which scripts are cached.")
              .syntax("sha1 [sha1 ...]")
              .flags(STALE)
              .tips(ALL_SHARDS, "response_policy:agg_logical_and")
              .proxy(new AllShards(MIN_BY_ELEMENT)),
          managing("script|flush", -2, "Forgets every script.")
              .syntax("[ASYNC | SYNC]")
              .flags(STALE)
              .tips(ALL_NODES, ALL_SUCCEEDED)
              .proxy(new AllShards(FIRST)),
          managing("script|kill", 2, "Ends a busy script that has not written.")
              .flags(ALLOW_BUSY)
              .tips(ALL_SHARDS, ONE_SUCCEEDED)
              .proxy(new Emulated(InMulti.IF_STANDALONE)),
          managing("script|load", 3, "Caches a script for good, and gives its digest.")
              .syntax("script")
              .flags(STALE)
              .tips(ALL_NODES, ALL_SUCCEEDED)
              .proxy(new AllShards(FIRST)),
          managing("script|show", 3, "Gives a cached script's source.")
              .syntax("sha1")
              .flags(STALE)
              .proxy(ANY_NODE),
          command("function", -2, "Manages the libraries of functions."),
          changing("function|delete", 3, "Deletes a library.")
              .syntax("library-name")
              .proxy(new AllShards(FIRST)),
          managing("function|dump", 2, "Serializes every library.").proxy(ANY_NODE),
          changing("function|flush", -2, "Deletes every library.")
              .syntax("[ASYNC | SYNC]")
              .proxy(new AllShards(FIRST)),
          managing("function|kill", 2, "Ends a busy function that has not written.")
              .flags(ALLOW_BUSY)
              .tips(ALL_SHARDS, ONE_SUCCEEDED)
              .proxy(new Emulated(InMulti.IF_STANDALONE)),
          managing("function|list", -2, "Lists the libraries and their functions.")
              .syntax("[LIBRARYNAME pattern] [WITHCODE]")
              .tips("nondeterministic_output_order")
              .proxy(ANY_NODE),
          changing("function|load", -3, "Adds a library.")
              .syntax("[REPLACE] code")
              .flags(DENYOOM)
              .proxy(new AllShards(FIRST)),
          changing("function|restore", -3, "Adds the libraries of a dump.")
              .syntax("payload [FLUSH | APPEND | REPLACE]")
              .flags(DENYOOM)
              .proxy(new AllShards(FIRST)),
          managing("function|stats", 2, "Tells which function is busy, and how many there are.")
              .flags(ALLOW_BUSY)
              .tips("nondeterministic_output", ALL_SHARDS, "response_policy:special")
              .proxy(ANY_NODE));

  private ScriptingSpecs() {}

  private static CommandSpec.Builder writing(String name, String subject, String summary) {
    return running(name, subject, summary)
        .flags(MAY_WRITE)
        .keys(KeySpec.counted(2, 1, RW, ACCESS, UPDATE));
  }

  private static CommandSpec.Builder reading(String name, String subject, String summary) {
    return running(name, subject, summary).flags(READONLY).keys(KeySpec.counted(2, 1, RO, ACCESS));
  }

  private static CommandSpec.Builder running(String name, String subject, String summary) {
    return managing(name, -3, summary)
        .syntax(subject + " numkeys [key [key ...]] [arg [arg ...]]")
        .flags(STALE, SKIP_MONITOR, NO_MANDATORY_KEYS);
  }

  private static CommandSpec.Builder changing(String name, int arity, String summary) {
    return managing(name, arity, summary).flags(WRITE).tips(ALL_SHARDS, ALL_SUCCEEDED);
  }

  private static CommandSpec.Builder managing(String name, int arity, String summary) {
    return command(name, arity, summary).flags(NOSCRIPT).categories(SCRIPTING);
  }
}
