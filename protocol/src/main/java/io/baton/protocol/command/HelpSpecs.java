package io.baton.protocol.command;

import static io.baton.protocol.command.AclCategory.CONNECTION;
import static io.baton.protocol.command.AclCategory.SCRIPTING;
import static io.baton.protocol.command.CommandFlag.LOADING;
import static io.baton.protocol.command.CommandFlag.STALE;
import static io.baton.protocol.command.CommandSpec.command;
import static io.baton.protocol.command.ProxyPolicy.REFUSED_FOR_CLUSTER;
import static io.baton.protocol.command.ProxyPolicy.STATELESS;

import java.util.List;
import java.util.stream.Stream;

/** The HELP of every command that has subcommands. */
final class HelpSpecs {
  static final List<CommandSpec> ALL =
      Stream.of(
              CommandSpec.group("cluster", help("cluster").proxy(REFUSED_FOR_CLUSTER)),
              CommandSpec.group(
                  "connection", help("client").categories(CONNECTION).proxy(STATELESS)),
              CommandSpec.group(
                  "scripting",
                  help("function").categories(SCRIPTING).proxy(STATELESS),
                  help("script").categories(SCRIPTING).proxy(STATELESS)),
              CommandSpec.group(
                  "server",
                  help("acl").proxy(STATELESS),
                  help("command").categories(CONNECTION).proxy(STATELESS),
                  help("config").proxy(STATELESS),
                  help("commandlog"),
                  help("group"),
                  help("latency"),
                  help("module"),
                  help("slowlog")))
          .flatMap(List::stream)
          .toList();

  private HelpSpecs() {}

  private static CommandSpec.Builder help(String container) {
    return command(container + "|help", 2, "Lists the subcommands.").flags(LOADING, STALE);
  }
}
