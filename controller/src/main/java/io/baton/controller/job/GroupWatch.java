package io.baton.controller.job;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.baton.controller.model.Entry;
import io.baton.controller.model.Job;
import io.baton.controller.model.NodeRef;
import io.baton.controller.model.Plan;
import io.baton.controller.model.State;
import io.baton.controller.model.Step;
import io.baton.controller.plan.GroupPlanner;
import io.baton.controller.plan.Planner;
import io.baton.controller.survey.ControllerSession;
import io.baton.controller.survey.GroupSurvey;
import io.baton.controller.survey.GroupSurvey.Report;
import io.baton.controller.survey.RetryableException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Starts a failover when neither the controller nor any replica hears from a group's primary. */
final class GroupWatch {
  private static final long TICK_MILLIS = 500;
  private static final long FAILOVER_TIMEOUT_MILLIS = 5000;

  private final ControllerSession session;
  private final Journal journal;
  private final Function<Planner.Proposal, CompletableFuture<Job>> starter;
  private String lastObstacle = "";

  GroupWatch(
      ControllerSession session,
      Journal journal,
      Function<Planner.Proposal, CompletableFuture<Job>> starter) {
    this.session = session;
    this.journal = journal;
    this.starter = starter;
  }

  void start() {
    session.later(TICK_MILLIS, this::tick);
  }

  private void tick() {
    State state = journal.state();
    if (state.group() == null || state.openJobs().stream().anyMatch(GroupWatch::decidesRoles)) {
      start();
    } else {
      var _ =
          GroupSurvey.of(session, state)
              .thenCompose(
                  survey -> survey.leader().isPresent() ? upkeep(survey) : failOver(survey, state))
              .whenComplete((_, failure) -> looked(failure));
    }
  }

  private static boolean decidesRoles(Job job) {
    return job.plan().founds() || job.plan().steps().getFirst() instanceof Step.Elect;
  }

  /** A replica that has lost its group file, but follows the primary, is taken back. */
  private CompletableFuture<Object> upkeep(GroupSurvey survey) {
    if (survey.highestEpoch() > survey.group().epoch()) {
      return journal.append(new Entry.Led(survey.highestEpoch())).thenApply(_ -> true);
    }
    List<NodeRef> all = survey.reports().stream().map(Report::node).toList();
    return ControllerSession.forEach(
            survey.outsiders().stream().filter(survey::isInStep).toList(),
            replica ->
                GroupSteps.enlist(session.nodes(), replica.node(), all, survey.group())
                    .thenApply(_ -> true))
        .thenApply(_ -> true);
  }

  private CompletableFuture<Object> failOver(GroupSurvey survey, State state) {
    if (survey.members().stream()
        .filter(member -> member.said().epoch() == survey.highestEpoch())
        .anyMatch(member -> member.said().leaderSilenceMillis() < FAILOVER_TIMEOUT_MILLIS)) {
      return completedFuture(false);
    }
    RetryableException.unless(
        survey.outsiders().isEmpty(), "somebody has set a node's role by hand");
    Plan plan =
        new GroupPlanner(session, state, survey)
            .failOver()
            .orElseThrow(
                () ->
                    new RetryableException(
                        "no node that answers and may lead has the last primary's data"));
    return starter.apply(new Planner.Proposal(plan, null, state.lastJob())).thenApply(_ -> true);
  }

  private void looked(@Nullable Throwable failure) {
    String obstacle =
        failure == null ? "" : String.valueOf(RetryableException.unwrap(failure).getMessage());
    if (!obstacle.isEmpty() && !obstacle.equals(lastObstacle)) {
      session.log().warn("Cannot look after the group: {}", obstacle);
    }
    lastObstacle = obstacle;
    start();
  }
}
