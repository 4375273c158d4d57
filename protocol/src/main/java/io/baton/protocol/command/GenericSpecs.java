package io.baton.protocol.command;

import static io.baton.protocol.command.AclCategory.KEYSPACE;
import static io.baton.protocol.command.CommandFlag.WRITE;
import static io.baton.protocol.command.CommandSpec.command;
import static io.baton.protocol.command.KeySpec.Use.DELETE;
import static io.baton.protocol.command.KeySpec.Use.RM;

import java.util.List;

/** Commands on keys of any type. */
final class GenericSpecs {
  static final List<CommandSpec> ALL =
      CommandSpec.group(
          "generic",
          command("del", -2, "Removes keys.")
              .syntax("key [key ...]")
              .flags(WRITE)
              .categories(KEYSPACE)
              .keys(KeySpec.from(1, 1, RM, DELETE))
              .tips("request_policy:multi_shard", "response_policy:agg_sum"));

  private GenericSpecs() {}
}
