package io.baton.protocol.command;

import static io.baton.protocol.command.AclCategory.KEYSPACE;
import static io.baton.protocol.command.CommandFlag.FAST;
import static io.baton.protocol.command.CommandFlag.READONLY;
import static io.baton.protocol.command.CommandSpec.command;

import java.util.List;

/** Commands about the node as a whole. */
final class ServerSpecs {
  static final List<CommandSpec> ALL =
      CommandSpec.group(
          "server",
          command("dbsize", 1, "Counts the database's keys.")
              .flags(READONLY, FAST)
              .categories(KEYSPACE)
              .tips("request_policy:all_shards", "response_policy:agg_sum"));

  private ServerSpecs() {}
}
