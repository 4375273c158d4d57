package io.baton.protocol.command;

import static io.baton.protocol.command.CommandFlag.ADMIN;
import static io.baton.protocol.command.CommandFlag.LOADING;
import static io.baton.protocol.command.CommandFlag.NOSCRIPT;
import static io.baton.protocol.command.CommandFlag.STALE;
import static io.baton.protocol.command.CommandSpec.command;
import static io.baton.protocol.command.ProxyPolicy.ANY_NODE;

import java.util.List;

/** Commands on users and their rights. */
final class AclSpecs {
  static final List<CommandSpec> ALL =
      CommandSpec.group(
          "server",
          command("acl", -2, "Manages the node's users."),
          command("acl|setuser", -3, "Creates a user, or applies rules to one.")
              .syntax("user [rule ...]")
              .flags(ADMIN, NOSCRIPT, LOADING, STALE)
              .tips("request_policy:all_nodes", "response_policy:all_succeeded"),
          command("acl|deluser", -3, "Deletes users, and closes their connections.")
              .syntax("user [user ...]")
              .flags(ADMIN, NOSCRIPT, LOADING, STALE)
              .tips("request_policy:all_nodes", "response_policy:all_succeeded"),
          command("acl|getuser", 3, "Describes a user.")
              .syntax("user")
              .flags(ADMIN, NOSCRIPT, LOADING, STALE),
          command("acl|users", 2, "Names the users.").flags(ADMIN, NOSCRIPT, LOADING, STALE),
          command("acl|list", 2, "Gives each user as a line of the ACL file.")
              .flags(ADMIN, NOSCRIPT, LOADING, STALE),
          command("acl|load", 2, "Replaces the users with those of the ACL file.")
              .flags(ADMIN, NOSCRIPT, LOADING, STALE),
          command("acl|save", 2, "Writes the users to the ACL file.")
              .flags(ADMIN, NOSCRIPT, LOADING, STALE)
              .tips("request_policy:all_nodes", "response_policy:all_succeeded"),
          command("acl|log", -2, "Lists or forgets what was recently denied.")
              .syntax("[count | RESET]")
              .flags(ADMIN, NOSCRIPT, LOADING, STALE),
          command("acl|dryrun", -4, "Says whether a user would be allowed a command.")
              .syntax("user command [argument ...]")
              .flags(ADMIN, NOSCRIPT, LOADING, STALE),
          command("acl|whoami", 2, "Names the connection's user.")
              .flags(NOSCRIPT, LOADING, STALE)
              .proxy(ANY_NODE),
          command("acl|cat", -2, "Lists the categories, or the commands in one.")
              .syntax("[category]")
              .flags(NOSCRIPT, LOADING, STALE)
              .proxy(ANY_NODE),
          command("acl|genpass", -2, "Makes up a password, of 256 bits unless told otherwise.")
              .syntax("[bits]")
              .flags(NOSCRIPT, LOADING, STALE)
              .proxy(ANY_NODE));

  private AclSpecs() {}
}
