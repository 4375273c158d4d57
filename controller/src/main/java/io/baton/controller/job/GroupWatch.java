package io.baton.controller.job;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.baton.controller.model.Entry;
import io.baton.controller.model.Job;
import io.baton.controller.model.Plan;
import io.baton.controller.model.State;
import io.baton.controller.model.Step;
import io.baton.controller.plan.GroupPlanner;
import io.baton.controller.plan.Planner;
import io.baton.controller.survey.ControllerSession;
import io.baton.controller.survey.GroupSurvey;
import io.baton.controller.survey.GroupSurvey.Report;
import io.baton.controller.survey.RetryableException;
import io.baton.protocol.peer.GroupStatus;
import io.baton.protocol.peer.GroupStatus.Role;
import io.baton.remote.topology.NodeRef;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Starts a failover when neither the controller nor any replica hears from a group's primary. */
final class GroupWatch {
  private static final long TICK_MILLIS = 500;
  static final long ANSWER_MILLIS = 1000;

  private final ControllerSession session;
  private final Journal journal;
  private final Function<Planner.Proposal, CompletableFuture<Job>> starter;
  private final LeaseRenewal lease;
  private String lastObstacle = "";
  private boolean proposing;

  GroupWatch(
      ControllerSession session,
      Journal journal,
      Function<Planner.Proposal, CompletableFuture<Job>> starter) {
    this.session = session;
    this.journal = journal;
    this.starter = starter;
    this.lease = new LeaseRenewal(session, journal, this::isElecting);
  }

  void start() {
    lease.start();
    lookAgain();
  }

  private void lookAgain() {
    session.later(TICK_MILLIS, this::tick);
  }

  private boolean isElecting() {
    return proposing || journal.state().openJobs().stream().anyMatch(GroupWatch::elects);
  }

  private static boolean elects(Job job) {
    return job.plan().steps().getFirst() instanceof Step.Elect;
  }

  private void tick() {
    State state = journal.state();
    if (state.group() == null || state.openJobs().stream().anyMatch(GroupWatch::decidesRoles)) {
      lookAgain();
    } else {
      var _ =
          GroupSurvey.within(session, state, ANSWER_MILLIS)
              .thenCompose(
                  survey -> survey.leader().isPresent() ? upkeep(survey) : failOver(survey, state))
              .whenComplete((_, failure) -> looked(failure));
    }
  }

  private static boolean decidesRoles(Job job) {
    return job.plan().founds() || elects(job);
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
    List<GroupStatus> members = survey.members().stream().map(Report::said).toList();
    long timeoutMillis =
        members.stream().mapToLong(GroupStatus::failoverTimeoutMillis).max().orElse(0);
    if (!lease.hasLapsed(timeoutMillis)
        || members.stream()
            .anyMatch(
                member ->
                    member.role() != Role.LEADING
                        && member.leaderSilenceMillis() < timeoutMillis)) {
      return completedFuture(false);
    }
    requireNoHiddenLease(survey);
    RetryableException.unless(
        survey.outsiders().isEmpty(), "somebody has set a node's role by hand");
    Plan plan =
        new GroupPlanner(session, state, survey)
            .failOver()
            .orElseThrow(
                () ->
                    new RetryableException(
                        "no node that answers and may lead has the last primary's data"));
    proposing = true;
    return starter.apply(new Planner.Proposal(plan, null, state.lastJob())).thenApply(_ -> true);
  }

  /**
   * A lease takes two nodes: out of the controller's reach, a primary and a replica could go on.
   */
  private void requireNoHiddenLease(GroupSurvey survey) {
    long epoch = survey.highestEpoch();
    boolean primaryRestarted =
        survey.members().stream()
            .map(Report::said)
            .anyMatch(member -> member.role() == Role.WAITING && member.epoch() == epoch);
    List<NodeRef> unseen =
        survey.reports().stream()
            .filter(report -> report.status() == null && !report.down())
            .map(Report::node)
            .filter(node -> !lease.isExcluded(node, epoch))
            .toList();
    RetryableException.unless(
        primaryRestarted || unseen.size() < 2,
        unseen
            + " are all silent, and one of them may still lead. If they are lost, send GROUP LEAD"
            + " to a replica");
  }

  private void looked(@Nullable Throwable failure) {
    String obstacle =
        failure == null ? "" : String.valueOf(RetryableException.unwrap(failure).getMessage());
    if (!obstacle.isEmpty() && !obstacle.equals(lastObstacle)) {
      session.log().warn("Cannot look after the group: {}", obstacle);
    }
    lastObstacle = obstacle;
    proposing = false;
    lookAgain();
  }
}
