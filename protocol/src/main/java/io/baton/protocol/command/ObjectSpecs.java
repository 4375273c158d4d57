package io.baton.protocol.command;

import static io.baton.protocol.command.AclCategory.KEYSPACE;
import static io.baton.protocol.command.CommandFlag.LOADING;
import static io.baton.protocol.command.CommandFlag.READONLY;
import static io.baton.protocol.command.CommandFlag.STALE;
import static io.baton.protocol.command.CommandSpec.command;
import static io.baton.protocol.command.KeySpec.Use.RO;
import static io.baton.protocol.command.ProxyPolicy.STATELESS;

import java.util.List;

/** Commands that tell how a key is stored and used. */
final class ObjectSpecs {
  static final List<CommandSpec> ALL =
      CommandSpec.group(
          "generic",
          command("object", -2, "Tells how a key is stored and used."),
          command("object|encoding", 3, "Names a value's form, in Valkey's terms.")
              .syntax("key")
              .flags(READONLY)
              .categories(KEYSPACE)
              .keys(KeySpec.at(2, RO))
              .tips("nondeterministic_output"),
          command("object|freq", 3, "Gives a key's logarithmic count of uses, under an LFU policy.")
              .syntax("key")
              .flags(READONLY)
              .categories(KEYSPACE)
              .keys(KeySpec.at(2, RO))
              .tips("nondeterministic_output"),
          command("object|idletime", 3, "Gives the seconds since a key was used.")
              .syntax("key")
              .flags(READONLY)
              .categories(KEYSPACE)
              .keys(KeySpec.at(2, RO))
              .tips("nondeterministic_output"),
          command("object|refcount", 3, "Gives 1 if the key exists: values are never shared.")
              .syntax("key")
              .flags(READONLY)
              .categories(KEYSPACE)
              .keys(KeySpec.at(2, RO))
              .tips("nondeterministic_output"),
          command("object|help", 2, "Lists the subcommands.")
              .flags(LOADING, STALE)
              .categories(KEYSPACE)
              .proxy(STATELESS),
          command("memory", -2, "Tells how much memory is used."),
          command("memory|usage", -3, "Gives the exact bytes of a key and its value.")
              .syntax("key [SAMPLES count]")
              .flags(READONLY)
              .keys(KeySpec.at(2, RO)),
          command("memory|help", 2, "Lists the subcommands.")
              .flags(LOADING, STALE)
              .proxy(STATELESS));

  private ObjectSpecs() {}
}
