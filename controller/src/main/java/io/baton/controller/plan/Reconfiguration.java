package io.baton.controller.plan;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.baton.controller.model.Amount;
import io.baton.controller.model.Plan;
import io.baton.controller.model.Refusal;
import io.baton.controller.model.Request;
import io.baton.controller.model.Shared;
import io.baton.controller.model.State;
import io.baton.controller.model.Step;
import io.baton.controller.survey.Configurations;
import io.baton.controller.survey.ControllerSession;
import io.baton.controller.survey.Facts;
import io.baton.controller.survey.GroupSurvey;
import io.baton.controller.survey.Survey;
import io.baton.protocol.peer.NodeSettings;
import io.baton.remote.topology.NodeRef;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Plans a change of settings or users: on one node first, from which the others copy it. */
record Reconfiguration(ControllerSession session, State state) {
  private record Member(NodeRef node, Facts facts) {}

  CompletableFuture<Planner.Proposal> plan(Request.ForAllNodes request) {
    return members()
        .thenCompose(
            members ->
                switch (request) {
                  case Request.SetConfig(Map<String, String> settings) ->
                      completedFuture(configure(members, settings));
                  case Request.SetUser(String user, List<String> rules) ->
                      completedFuture(
                          change(
                              members,
                              "change the user " + user,
                              new Shared(List.of(), List.of(user)),
                              Stream.concat(Stream.of("ACL", "SETUSER", user), rules.stream())));
                  case Request.DeleteUsers(List<String> users) ->
                      completedFuture(
                          change(
                              members,
                              "delete " + new Shared(List.of(), users),
                              new Shared(List.of(), users),
                              Stream.concat(Stream.of("ACL", "DELUSER"), users.stream())));
                  case Request.SyncUsers(String name) -> sync(members, name);
                });
  }

  private CompletableFuture<List<Member>> members() {
    return state.group() != null
        ? GroupSurvey.of(session, state)
            .thenApply(
                survey ->
                    survey.reports().stream()
                        .map(each -> new Member(each.node(), each.facts()))
                        .toList())
        : session
            .nodes()
            .anyView(state.nodes())
            .thenCompose(view -> Survey.of(session, view))
            .thenApply(
                survey ->
                    survey.view().members().stream()
                        .map(each -> new Member(each.ref(), survey.facts(each)))
                        .toList());
  }

  private Planner.Proposal configure(List<Member> members, Map<String, String> given) {
    Map<String, String> settings = new TreeMap<>();
    given.forEach((name, value) -> settings.put(name.toLowerCase(Locale.ROOT), value));
    String summary =
        settings.entrySet().stream()
            .map(
                each ->
                    each.getKey()
                        + " to "
                        + (each.getValue().isEmpty()
                            ? "nothing"
                            : NodeSettings.show(each.getKey(), each.getValue())
                                .replaceAll("\\p{Cntrl}", "?")))
            .collect(Collectors.joining(", ", "set ", ""));
    return change(
        members,
        summary,
        new Shared(List.copyOf(settings.keySet()), List.of()),
        Stream.concat(
            Stream.of("CONFIG", "SET"),
            settings.entrySet().stream()
                .flatMap(each -> Stream.of(each.getKey(), each.getValue()))));
  }

  /** Some settings can only be changed on a primary. */
  private Planner.Proposal change(
      List<Member> members, String summary, Shared names, Stream<String> command) {
    NodeRef first =
        members.stream()
            .filter(member -> member.facts.answers())
            .min(Comparator.comparing(member -> !member.facts.info().isPrimary()))
            .orElseThrow(() -> Refusal.because("no node answers"))
            .node;
    Plan plan =
        finish(
            members,
            summary,
            names,
            List.of(new Step.Change(first, names), copy(first, members, names)));
    return new Planner.Proposal(plan, null, state.lastJob(), command.toList());
  }

  private CompletableFuture<Planner.Proposal> sync(List<Member> members, String name) {
    NodeRef from =
        members.stream()
            .map(Member::node)
            .filter(node -> NamedNodes.means(name, node))
            .findFirst()
            .orElseThrow(
                () ->
                    Refusal.because("%s is not a member; `baton cluster status` lists them", name));
    return Configurations.users(session.nodes(), from)
        .thenApply(
            users -> {
              var names = new Shared(List.of(), List.copyOf(users.rules().keySet()));
              return new Planner.Proposal(
                  finish(
                      members,
                      "copy the users of " + from,
                      Shared.NONE,
                      List.of(copy(from, members, names))),
                  null,
                  state.lastJob());
            });
  }

  private static Step copy(NodeRef from, List<Member> members, Shared names) {
    return new Step.Copy(
        from,
        members.stream().filter(member -> member.facts.answers()).map(Member::node).toList(),
        names);
  }

  private Plan finish(List<Member> members, String summary, Shared names, List<Step> steps) {
    List<String> warnings = new ArrayList<>();
    members.stream()
        .filter(member -> !member.facts.answers())
        .forEach(
            member ->
                warnings.add(
                    member.facts.problem() + ", and is left out; repeat this when it is back"));
    List<NodeRef> fileless =
        members.stream()
            .filter(
                member ->
                    member.facts.answers() && member.facts.info().text("config_file").isEmpty())
            .map(Member::node)
            .toList();
    if (!fileless.isEmpty()) {
      warnings.add(
          "%s no configuration file, so a restart undoes this there, except for users in an aclfile"
              .formatted(
                  fileless.size() == 1
                      ? fileless.getFirst() + " has"
                      : fileless.size() + " nodes have"));
    }
    if (names.users().contains("default") || names.settings().contains("requirepass")) {
      warnings.add(
          "nodes, proxies and the controller may log in as default; take a password away only once"
              + " none of them uses it");
    }
    return new Plan(
        session.newName(), summary, steps, warnings, List.of(Plan.SETTINGS), Amount.NONE, null);
  }
}
