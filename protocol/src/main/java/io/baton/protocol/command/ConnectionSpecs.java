package io.baton.protocol.command;

import static io.baton.protocol.command.AclCategory.CONNECTION;
import static io.baton.protocol.command.CommandFlag.ADMIN;
import static io.baton.protocol.command.CommandFlag.ALLOW_BUSY;
import static io.baton.protocol.command.CommandFlag.ALLOW_SUBSCRIBED;
import static io.baton.protocol.command.CommandFlag.FAST;
import static io.baton.protocol.command.CommandFlag.HEARTBEAT;
import static io.baton.protocol.command.CommandFlag.LOADING;
import static io.baton.protocol.command.CommandFlag.NOSCRIPT;
import static io.baton.protocol.command.CommandFlag.NO_AUTH;
import static io.baton.protocol.command.CommandFlag.NO_QUEUE;
import static io.baton.protocol.command.CommandFlag.STALE;
import static io.baton.protocol.command.CommandSpec.command;
import static io.baton.protocol.command.ProxyPolicy.OWN_CONNECTION;
import static io.baton.protocol.command.ProxyPolicy.STATELESS;

import io.baton.protocol.command.ProxyPolicy.Emulated;
import io.baton.protocol.command.ProxyPolicy.InMulti;
import java.util.List;

/** Commands about the connection that sends them. */
final class ConnectionSpecs {

  static final List<CommandSpec> ALL =
      CommandSpec.group(
          "connection",
          command("ping", -1, "Answers PONG, or with the message.")
              .syntax("[message]")
              .flags(FAST, ALLOW_SUBSCRIBED)
              .categories(CONNECTION)
              .tips("request_policy:all_shards", "response_policy:all_succeeded")
              .proxy(new Emulated(InMulti.ALWAYS)),
          command("echo", 2, "Answers with the message.")
              .syntax("message")
              .flags(LOADING, STALE, FAST)
              .categories(CONNECTION)
              .proxy(STATELESS),
          command("select", 2, "Chooses the connection's database.")
              .syntax("index")
              .flags(LOADING, STALE, FAST, ALLOW_BUSY)
              .categories(CONNECTION)
              .proxy(OWN_CONNECTION),
          command("hello", -1, "Chooses RESP2 or RESP3, and describes the server.")
              .syntax("[protocol [AUTH user password] [SETNAME name]]")
              .flags(NOSCRIPT, LOADING, STALE, FAST, NO_AUTH, ALLOW_BUSY)
              .categories(CONNECTION)
              .proxy(OWN_CONNECTION),
          command("auth", -2, "Logs in, as default if no user is named.")
              .syntax("[user] password")
              .flags(NOSCRIPT, LOADING, STALE, FAST, NO_AUTH, ALLOW_BUSY, HEARTBEAT)
              .categories(CONNECTION)
              .proxy(OWN_CONNECTION),
          command("readonly", 1, "Lets the connection read from a cluster replica.")
              .flags(LOADING, STALE, FAST)
              .categories(CONNECTION)
              .proxy(OWN_CONNECTION),
          command("readwrite", 1, "Undoes READONLY.")
              .flags(LOADING, STALE, FAST)
              .categories(CONNECTION)
              .proxy(OWN_CONNECTION),
          command("reset", 1, "Returns the connection to the state in which it began.")
              .flags(
                  NO_QUEUE, NOSCRIPT, LOADING, STALE, FAST, NO_AUTH, ALLOW_BUSY, ALLOW_SUBSCRIBED)
              .categories(CONNECTION)
              .proxy(OWN_CONNECTION),
          command("quit", -1, "Closes the connection after its replies.")
              .flags(
                  NO_QUEUE, NOSCRIPT, LOADING, STALE, FAST, NO_AUTH, ALLOW_BUSY, ALLOW_SUBSCRIBED)
              .categories(CONNECTION)
              .proxy(OWN_CONNECTION),
          command("client", -2, "Names, describes and closes connections."),
          command("client|id", 2, "Gives the connection's number.")
              .flags(NOSCRIPT, LOADING, STALE, ALLOW_BUSY)
              .categories(CONNECTION)
              .proxy(OWN_CONNECTION),
          command("client|setname", 3, "Names the connection.")
              .syntax("name")
              .flags(NOSCRIPT, LOADING, STALE, ALLOW_BUSY)
              .categories(CONNECTION)
              .tips("request_policy:all_nodes", "response_policy:all_succeeded")
              .proxy(OWN_CONNECTION),
          command("client|getname", 2, "Gives the connection's name.")
              .flags(NOSCRIPT, LOADING, STALE, ALLOW_BUSY)
              .categories(CONNECTION)
              .proxy(OWN_CONNECTION),
          command(
                  "client|maint_notifications",
                  -3,
                  "Asks to be told of switches, slot moves and stops.")
              .syntax("ON [moving-endpoint-type type] | OFF")
              .flags(NOSCRIPT, LOADING, STALE, ALLOW_BUSY)
              .categories(CONNECTION)
              .proxy(OWN_CONNECTION),
          command("client|setinfo", 4, "Records which client library the connection uses.")
              .syntax("LIB-NAME name | LIB-VER version")
              .flags(NOSCRIPT, LOADING, STALE, ALLOW_BUSY)
              .categories(CONNECTION)
              .tips("request_policy:all_nodes", "response_policy:all_succeeded")
              .proxy(OWN_CONNECTION),
          command(
                  "client|capa",
                  -3,
                  "Announces what the client can handle. Unknown capabilities are ignored.")
              .syntax("capability [capability ...]")
              .flags(NOSCRIPT, LOADING, STALE, ALLOW_BUSY)
              .categories(CONNECTION)
              .proxy(OWN_CONNECTION),
          command("client|info", 2, "Describes this connection.")
              .flags(NOSCRIPT, LOADING, STALE)
              .categories(CONNECTION)
              .tips("nondeterministic_output")
              .proxy(OWN_CONNECTION),
          command("client|list", -2, "Describes the connections that pass every filter.")
              .syntax("[filter value ...]")
              .flags(ADMIN, NOSCRIPT, LOADING, STALE)
              .categories(CONNECTION)
              .tips("nondeterministic_output")
              .proxy(OWN_CONNECTION),
          command(
                  "client|kill",
                  -3,
                  "Closes the connection from an address, or the others that pass every filter.")
              .syntax("ip:port | filter value [filter value ...]")
              .flags(ADMIN, NOSCRIPT, LOADING, STALE)
              .categories(CONNECTION)
              .proxy(OWN_CONNECTION));

  private ConnectionSpecs() {}
}
