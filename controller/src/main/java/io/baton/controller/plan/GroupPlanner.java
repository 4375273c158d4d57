package io.baton.controller.plan;

import static java.util.stream.Collectors.joining;

import io.baton.controller.model.Amount;
import io.baton.controller.model.Plan;
import io.baton.controller.model.Refusal;
import io.baton.controller.model.Request;
import io.baton.controller.model.State;
import io.baton.controller.model.Status;
import io.baton.controller.model.Step;
import io.baton.controller.survey.ControllerSession;
import io.baton.controller.survey.GroupSurvey;
import io.baton.controller.survey.GroupSurvey.Report;
import io.baton.controller.survey.RetryableException;
import io.baton.protocol.peer.GroupStatus;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Plans a request about the standalone group that the controller manages. */
public final class GroupPlanner {
  /** A primary that was cut off in a switchover may have gone two epochs further, unseen. */
  private static final int EPOCH_LEAP = 3;

  private final ControllerSession session;
  private final State state;
  private final GroupSurvey survey;
  private final List<Step> steps = new ArrayList<>();

  public GroupPlanner(ControllerSession session, State state, GroupSurvey survey) {
    this.session = session;
    this.state = state;
    this.survey = survey;
  }

  Plan plan(Request request) {
    return switch (request) {
      case Request.Switchover(String name) -> switchOver(named(name));
      case Request.Drain(String name, _) -> drain(named(name));
      case Request.Undrain(String name, _) -> undrain(named(name));
      default ->
          throw Refusal.because(
              "this controller manages a standalone group, which takes only adopt, switchover,"
                  + " drain, undrain, config and acl; to add or remove a replica, start or stop it"
                  + " and adopt the group again");
    };
  }

  /**
   * Promotes the node with the most data. One that has restarted may have lost any amount, so it
   * must have as much as all the others, or as one that has caught up with the last primary.
   *
   * @param promisedEpoch the highest that an earlier election may have given away
   */
  public Optional<Plan> failOver(long promisedEpoch) {
    List<GroupStatus> all = survey.statuses();
    long epoch = survey.highestEpoch();
    Predicate<GroupStatus> isCurrent =
        member -> member.caughtUp() && member.dataEpochAmong(all) == epoch;
    boolean comparable = all.size() == survey.reports().size() || all.stream().anyMatch(isCurrent);
    Predicate<GroupStatus> hasMost =
        member ->
            all.stream()
                .allMatch(other -> GroupStatus.mostDataFirst(all).compare(member, other) <= 0);
    return survey.members().stream()
        .filter(
            member ->
                member.said().isCandidate() && member.said().role() != GroupStatus.Role.LEADING)
        .filter(
            member -> isCurrent.test(member.said()) || (comparable && hasMost.test(member.said())))
        .min(
            Comparator.comparing(Report::said, GroupStatus.mostDataFirst(all))
                .thenComparing(this::isDrained)
                .thenComparing(Report::said, GroupStatus.PREFERRED_FIRST))
        .map(best -> failOverTo(best, promisedEpoch));
  }

  public Plan failOverTo(Report successor, long promisedEpoch) {
    steps.add(
        new Step.Elect(
            successor.node(), Math.max(survey.highestEpoch(), promisedEpoch) + EPOCH_LEAP));
    return finish("fail over to " + successor.node(), List.of());
  }

  private Plan switchOver(Report node) {
    Report primary = primary();
    Report successor = node.equals(primary) ? successor() : node;
    unfitness(successor)
        .ifPresent(
            reason -> {
              throw Refusal.because("%s cannot take over: %s", successor.node(), reason);
            });
    promote(successor);
    return finish("switch over from " + primary.node() + " to " + successor.node());
  }

  private Plan drain(Report node) {
    if (!isDrained(node)) {
      steps.add(new Step.Mark(node.node(), true));
    }
    if (survey.leader().filter(node::equals).isPresent()) {
      promote(successor());
      steps.add(new Step.Linger(List.of(node.node())));
    }
    return finish("drain " + node.node());
  }

  private Plan undrain(Report node) {
    if (isDrained(node)) {
      RetryableException.unless(
          node.facts().answers(), node.facts().problem() + "; start it first");
      steps.add(new Step.Mark(node.node(), false));
    }
    return finish("undrain " + node.node());
  }

  private void promote(Report successor) {
    steps.add(new Step.Promote(successor.node()));
    steps.add(new Step.Agree(state.nodes(), false));
  }

  private Report primary() {
    return survey
        .leader()
        .orElseThrow(
            () ->
                Refusal.because("the group has no primary to switch from; wait for the failover"));
  }

  private Report successor() {
    List<Report> replicas =
        survey.reports().stream().filter(report -> !report.equals(primary())).toList();
    String reasons =
        replicas.stream().flatMap(replica -> unfitness(replica).stream()).collect(joining("; "));
    return replicas.stream()
        .filter(replica -> unfitness(replica).isEmpty() && replica.said().isCandidate())
        .min(
            Comparator.comparingInt((Report replica) -> replica.said().priority())
                .thenComparing(Report::said, GroupStatus.mostDataFirst(survey.statuses()))
                .thenComparing(Report::said, GroupStatus.PREFERRED_FIRST))
        .orElseThrow(
            () ->
                Refusal.because(
                    "no replica can take over from %s%s; start one whose replica-priority is not 0,"
                        + " and adopt the group again",
                    primary().node(), reasons.isEmpty() ? "" : " (" + reasons + ")"));
  }

  private Optional<String> unfitness(Report replica) {
    if (isDrained(replica)) {
      return Optional.of(replica.node() + " is drained");
    }
    if (survey.health(replica) == Status.Health.OK) {
      return Optional.empty();
    }
    return Optional.of(
        replica.facts().answers()
            ? replica.node() + " is not in sync with its primary"
            : replica.facts().problem());
  }

  private boolean isDrained(Report report) {
    return state.drained().contains(report.node().id());
  }

  private Report named(String name) {
    return survey.reports().stream()
        .filter(report -> NamedNodes.means(name, report.node()))
        .findFirst()
        .orElseThrow(
            () ->
                Refusal.because(
                    "%s is not in this group; `baton cluster status` lists its nodes", name));
  }

  private Plan finish(String summary) {
    return finish(summary, List.of(survey.group().id()));
  }

  /** A failover claims nothing, so that a switchover which the loss has stalled cannot block it. */
  private Plan finish(String summary, List<String> claims) {
    return new Plan(session.newName(), summary, steps, List.of(), claims, Amount.NONE, null);
  }
}
