package io.baton.controller.job;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.baton.controller.model.Shared;
import io.baton.controller.model.Step;
import io.baton.controller.survey.Configurations;
import io.baton.controller.survey.ControllerSession;
import io.baton.controller.survey.NodeClient;
import io.baton.controller.survey.RetryableException;
import io.baton.protocol.peer.NodeSettings;
import io.baton.protocol.peer.NodeUsers;
import io.baton.protocol.resp.Reply;
import io.baton.remote.KnownError;
import io.baton.remote.topology.NodeRef;
import io.baton.runtime.Endpoint;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** The steps that change settings and users. Each call is one turn of its step. */
final class SettingSteps {
  private final StepRun.Context context;
  private final NodeClient nodes;

  /** The nodes that have all of it, and why each could not save it, if it could not. */
  private final Map<NodeRef, Optional<String>> settled = new LinkedHashMap<>();

  SettingSteps(StepRun.Context context) {
    this.context = context;
    this.nodes = context.session().nodes();
  }

  /** Gives the reason if it cannot be done, which another try would not change. */
  CompletableFuture<Optional<String>> change(Step.Change step) {
    List<String> command = context.command();
    if (command.isEmpty()) {
      return completedFuture(
          Optional.of(
              "the controller that had the values no longer leads, and only this node may have"
                  + " them; repeat the command"));
    }
    return nodes
        .send(step.node().address(), command.toArray(String[]::new))
        .thenApply(
            reply ->
                reply instanceof Reply.Failure(String error)
                    ? Optional.of(hide(command, error) + "; nothing was changed")
                    : Optional.empty());
  }

  /** Gives the reason if a node could not save them, as when its file is read-only. */
  CompletableFuture<Optional<String>> copy(Step.Copy step) {
    List<NodeRef> due = step.nodes().stream().filter(node -> !settled.containsKey(node)).toList();
    return commands(step.from(), step.names())
        .thenCompose(
            commands ->
                ControllerSession.forEach(
                    due,
                    node ->
                        send(node, node.equals(step.from()) ? List.of() : commands)
                            .thenCompose(_ -> save(node, step.names()))
                            .thenApply(failure -> settled.put(node, failure) == null)))
        .thenApply(
            _ ->
                settled.values().stream()
                    .flatMap(Optional::stream)
                    .findFirst()
                    .map(
                        failure ->
                            "it is in effect, but a restart would undo it, since " + failure));
  }

  /** Users come last, since requirepass changes one. ACL LIST has only hashes of passwords. */
  private CompletableFuture<List<List<String>>> commands(NodeRef from, Shared names) {
    List<List<String>> commands = new ArrayList<>();
    CompletableFuture<?> read = completedFuture(true);
    if (!names.settings().isEmpty()) {
      read =
          Configurations.settings(nodes, from, names.settings())
              .thenAccept(settings -> commands.addAll(setting(settings)));
    }
    if (!names.users().isEmpty()) {
      read =
          read.thenCompose(_ -> Configurations.users(nodes, from))
              .thenAccept(
                  users -> names.users().forEach(name -> commands.add(setting(name, users))));
    }
    return read.thenApply(_ -> commands);
  }

  /** TLS's settings only make sense together. Others go singly, as two names may mean one. */
  private static List<List<String>> setting(Map<String, String> settings) {
    Map<String, List<String>> commands = new TreeMap<>();
    settings.forEach(
        (name, value) ->
            commands
                .computeIfAbsent(
                    name.startsWith("tls-") ? "tls-" : name,
                    _ -> new ArrayList<>(List.of("CONFIG", "SET")))
                .addAll(List.of(name, value)));
    return List.copyOf(commands.values());
  }

  private static List<String> setting(String user, NodeUsers source) {
    List<String> rules = source.rules().get(user);
    return rules == null
        ? List.of("ACL", "DELUSER", user)
        : Stream.concat(Stream.of("ACL", "SETUSER", user, "reset"), rules.stream()).toList();
  }

  private CompletableFuture<?> send(NodeRef node, List<List<String>> commands) {
    return ControllerSession.forEach(
        commands,
        command ->
            nodes
                .send(node.address(), command.toArray(String[]::new))
                .thenApply(
                    reply -> {
                      if (reply instanceof Reply.Failure(String error)) {
                        throw new RetryableException(node + " refuses: " + hide(command, error));
                      }
                      return true;
                    }));
  }

  /** Users are kept in the ACL file if there is one. A node without files has nothing to do. */
  private CompletableFuture<Optional<String>> save(NodeRef node, Shared names) {
    Endpoint at = node.address();
    CompletableFuture<Reply> nothing = completedFuture(new Reply.Nil());
    boolean aboutUsers = !names.users().isEmpty() || names.settings().contains("requirepass");
    return (aboutUsers ? nodes.send(at, "ACL", "SAVE") : nothing)
        .thenCompose(
            saved -> {
              boolean lacksAclFile =
                  saved instanceof Reply.Failure error && KnownError.NO_ACL_FILE.matches(error);
              if (!lacksAclFile && (saved instanceof Reply.Failure || names.settings().isEmpty())) {
                return completedFuture(saved);
              }
              return nodes
                  .info(at, "INFO", "server")
                  .thenCompose(
                      info ->
                          info.text("config_file").isEmpty()
                              ? nothing
                              : nodes.send(at, "CONFIG", "REWRITE"));
            })
        .thenApply(
            reply ->
                reply instanceof Reply.Failure(String error)
                    ? Optional.of(node + " cannot save it: " + error)
                    : Optional.empty());
  }

  /** An error may quote its command, and goes into the job's record. */
  private static String hide(List<String> command, String error) {
    String shown = error;
    boolean aboutUser = command.getFirst().equals("ACL");
    for (int i = 3; i < command.size(); i++) {
      String word = command.get(i);
      // A rule that is refused may be a password without its sign.
      if (aboutUser && !word.matches("(?s)[-+~&%(].*")) {
        shown = shown.replace("'" + word + "'", "number " + (i - 2));
      }
      if (aboutUser
          ? NodeUsers.isSecret(word)
          : NodeSettings.isSecret(command.get(i - 1)) && !word.isEmpty()) {
        shown = shown.replace(word, NodeSettings.HIDDEN);
      }
    }
    return shown;
  }
}
