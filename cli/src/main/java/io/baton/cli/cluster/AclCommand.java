package io.baton.cli.cluster;

import static java.util.Objects.requireNonNullElse;

import io.baton.controller.model.Request;
import io.baton.protocol.peer.NodeUsers;
import java.util.ArrayList;
import java.util.List;
import java.util.Stack;
import picocli.CommandLine.Command;
import picocli.CommandLine.IParameterConsumer;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** The syntax of {@code baton cluster acl}. */
@Command(name = "acl", description = "Show or change the users of all nodes.")
@SuppressWarnings("NullAway.Init") // Picocli sets the field.
final class AclCommand {
  @ParentCommand ClusterCommand cluster;

  /**
   * Takes words up to the next option, so that -@admin and -hset pass for the rules that they are.
   */
  static final class UserAndRules implements IParameterConsumer {
    @Override
    @SuppressWarnings("JdkObsolete") // The interface is Picocli's.
    public void consumeParameters(Stack<String> words, ArgSpec parameter, CommandSpec command) {
      List<String> taken =
          new ArrayList<>(requireNonNullElse(parameter.<List<String>>getValue(), List.of()));
      do {
        taken.add(words.pop());
      } while (!words.isEmpty() && !words.peek().matches("--.*|-[a-zA-Z]"));
      parameter.setValue(taken);
    }
  }

  @Command(name = "list", description = "Show the users, and the nodes on which they differ.")
  int list() {
    return cluster.converse(Dialogue::users);
  }

  @Command(
      name = "setuser",
      description =
          "Make or change a user on all nodes, in their files, and on nodes that join later.")
  int set(
      @Parameters(
              paramLabel = "USER RULE...",
              arity = "1..*",
              hideParamSyntax = true,
              parameterConsumer = UserAndRules.class,
              description =
                  "As for ACL SETUSER. '>file:PATH' adds that file's first line as a password.")
          List<String> words,
      @Mixin ChangeOptions options) {
    return cluster.converse(
        dialogue -> {
          List<String> read = new ArrayList<>();
          for (String rule : words.subList(1, words.size())) {
            read.add(
                NodeUsers.isSecret(rule)
                    ? rule.charAt(0) + ConfigCommand.secret(rule.substring(1))
                    : rule);
          }
          return dialogue.change(new Request.SetUser(words.getFirst(), read), options);
        });
  }

  @Command(
      name = "deluser",
      description = "Delete users on all nodes, which closes their connections.")
  int delete(
      @Parameters(paramLabel = "USER", arity = "1..*") List<String> users,
      @Mixin ChangeOptions options) {
    return cluster.converse(dialogue -> dialogue.change(new Request.DeleteUsers(users), options));
  }

  @Command(name = "sync", description = "Give all nodes the users of NODE. It deletes none.")
  int sync(@Parameters(paramLabel = "NODE") String node, @Mixin ChangeOptions options) {
    return cluster.converse(dialogue -> dialogue.change(new Request.SyncUsers(node), options));
  }
}
