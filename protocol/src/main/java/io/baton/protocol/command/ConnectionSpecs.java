package io.baton.protocol.command;

import static io.baton.protocol.command.AclCategory.CONNECTION;
import static io.baton.protocol.command.CommandFlag.FAST;
import static io.baton.protocol.command.CommandFlag.LOADING;
import static io.baton.protocol.command.CommandFlag.STALE;
import static io.baton.protocol.command.CommandSpec.command;

import java.util.List;

/** Commands about the connection that sends them. */
final class ConnectionSpecs {
  static final List<CommandSpec> ALL =
      CommandSpec.group(
          "connection",
          command("ping", -1, "Answers PONG, or with the message.")
              .syntax("[message]")
              .flags(FAST)
              .categories(CONNECTION)
              .tips("request_policy:all_shards", "response_policy:all_succeeded"),
          command("select", 2, "Chooses the connection's database.")
              .syntax("index")
              .flags(LOADING, STALE, FAST)
              .categories(CONNECTION));

  private ConnectionSpecs() {}
}
