package io.baton.protocol.command;

import java.util.Optional;
import java.util.Set;

/** The commands that the proxy refuses, and why. It passes on or answers all others. */
public final class ProxySupport {
  private static final String OF_ONE_NODE = "it is about one node, so send it to that node";
  private static final String OF_A_CONNECTION =
      "clients share the proxy's connections to the nodes";

  private static final Set<String> NODE_COMMANDS =
      Set.of(
          "acl|deluser",
          "acl|dryrun",
          "acl|getuser",
          "acl|list",
          "acl|load",
          "acl|log",
          "acl|save",
          "acl|setuser",
          "acl|users",
          "bgrewriteaof",
          "bgsave",
          "config|resetstat",
          "config|rewrite",
          "config|set",
          "failover",
          "group",
          "keystats",
          "lastsave",
          "migrate",
          "monitor",
          "psync",
          "replconf",
          "replicaof",
          "restore-asking",
          "save",
          "shutdown",
          "slaveof",
          "slowlog",
          "sync",
          "waitaof");
  private static final Set<String> CLIENT_SUBCOMMANDS =
      Set.of(
          "client",
          "client|capa",
          "client|getname",
          "client|help",
          "client|id",
          "client|setinfo",
          "client|setname");

  private ProxySupport() {}

  /** Empty if the proxy supports the command. */
  public static Optional<String> refusal(CommandSpec spec) {
    String name = spec.name();
    String container = name.split("\\|", -1)[0];
    if (container.equals("cluster") || name.equals("asking")) {
      return Optional.of("it stands in for a server that has cluster support disabled");
    }
    if (NODE_COMMANDS.contains(name) || NODE_COMMANDS.contains(container)) {
      return Optional.of(OF_ONE_NODE);
    }
    boolean sharesState =
        name.equals("script|debug")
            || (container.equals("client") && !CLIENT_SUBCOMMANDS.contains(name));
    return sharesState ? Optional.of(OF_A_CONNECTION) : Optional.empty();
  }
}
