package io.baton.protocol.command;

import static io.baton.protocol.command.AclCategory.SCRIPTING;
import static io.baton.protocol.command.CommandFlag.NOSCRIPT;
import static io.baton.protocol.command.CommandFlag.STALE;
import static io.baton.protocol.command.CommandFlag.WRITE;
import static io.baton.protocol.command.CommandSpec.command;

import java.util.List;

/** Commands that load and run Lua scripts and functions. */
final class ScriptingSpecs {
  static final List<CommandSpec> ALL =
      CommandSpec.group(
          "scripting",
          command("script", -2, "Manages the cached scripts."),
          command("script|flush", -2, "Forgets every script.")
              .syntax("[ASYNC | SYNC]")
              .flags(NOSCRIPT, STALE)
              .categories(SCRIPTING),
          command("function", -2, "Manages the libraries of functions."),
          command("function|flush", -2, "Deletes every library.")
              .syntax("[ASYNC | SYNC]")
              .flags(WRITE, NOSCRIPT)
              .categories(SCRIPTING),
          command("function|list", 2, "Lists the libraries.")
              .flags(NOSCRIPT)
              .categories(SCRIPTING));

  private ScriptingSpecs() {}
}
