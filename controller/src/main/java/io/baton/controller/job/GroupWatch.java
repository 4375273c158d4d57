package io.baton.controller.job;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.baton.controller.model.Entry;
import io.baton.controller.model.Job;
import io.baton.controller.model.Plan;
import io.baton.controller.model.StandaloneGroup;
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
import io.baton.protocol.peer.InSyncSet;
import io.baton.remote.topology.NodeRef;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The elector of a standalone group. Once neither the controller nor any replica has heard from the
 * primary for the failover timeout, it fences the members, so that none renews that primary's lease
 * again, and starts a job that promotes one of them. In synchronous mode it promotes the member
 * that has become the in-sync set's leader.
 */
final class GroupWatch {
  private static final long TICK_MILLIS = 500;
  private static final long LEADERLESS_TICK_MILLIS = 50;
  private static final long ANSWER_MILLIS = 1000;

  private final ControllerSession session;
  private final Journal journal;
  private final Function<Planner.Proposal, CompletableFuture<Job>> starter;
  private final LeaseRenewal lease;
  private final Absentees absentees;
  private String lastProblem = "";

  /** That of an election which is not yet a job, or 0. */
  private long proposedEpoch;

  private long rounds;
  private boolean looking;
  private boolean urgent;

  /** The last look found no primary, and an election about to be due. */
  private boolean leaderless;

  GroupWatch(
      ControllerSession session,
      Journal journal,
      Function<Planner.Proposal, CompletableFuture<Job>> starter) {
    this.session = session;
    this.journal = journal;
    this.starter = starter;
    var recorder = new InSyncRecorder(session, journal, this::isReplaced, this::lookNow);
    this.lease = new LeaseRenewal(session, journal, this::electionEpoch, recorder::heard);
    this.absentees = new Absentees(session.clock());
  }

  void start() {
    lease.start();
    lookAgain();
  }

  private void lookAgain() {
    looking = false;
    long round = ++rounds;
    session.later(
        urgent ? 0 : leaderless ? LEADERLESS_TICK_MILLIS : TICK_MILLIS,
        () -> {
          if (round == rounds) {
            tick();
          }
        });
    urgent = false;
    leaderless = false;
  }

  private void lookNow() {
    urgent = true;
    if (!looking) {
      lookAgain();
    }
  }

  private boolean isReplaced(long primarysEpoch) {
    return lease.isReplaced(primarysEpoch);
  }

  private void tick() {
    looking = true;
    State state = journal.state();
    if (state.group() == null
        || state.openJobs().stream()
            .anyMatch(job -> job.plan().founds() || electionIn(job.plan()).isPresent())) {
      lookAgain();
    } else {
      var _ =
          GroupSurvey.within(session, state, ANSWER_MILLIS)
              .thenCompose(survey -> act(survey, state))
              .whenComplete((_, failure) -> looked(failure));
    }
  }

  private CompletableFuture<?> act(GroupSurvey survey, State state) {
    absentees.observe(survey);
    Report leader = survey.leader().or(survey::leaderBehindTheRecord).orElse(null);
    InSyncSet set = survey.group().inSyncSet();
    if (set.isOn()) {
      Optional<Report> successor =
          survey.members().stream()
              .filter(
                  member ->
                      member.said().sync().isLeader()
                          && member.said().sync().version() == set.version()
                          && member.said().role() != Role.LEADING)
              .findFirst();
      if (successor.isPresent()) {
        return elect(
            new GroupPlanner(session, state, survey)
                .failOverTo(successor.get(), promisedEpoch(survey)),
            List.of(successor.get()),
            state);
      }
      RetryableException.unless(
          leader != null || !lease.hasLapsed(survey.failoverTimeoutMillis()),
          "no in-sync node has asked to lead. To go on without the writes that only those have,"
              + " send another GROUP LEAD");
    }
    if (leader == null) {
      return set.isOn() ? completedFuture(false) : failOver(survey, state);
    }
    long promised = Math.max(promisedEpoch(survey), survey.group().epoch());
    return leader.said().epoch() < promised
        ? reinstate(leader, survey, promised + 1)
        : upkeep(survey);
  }

  /** A replica that has lost its group file, but follows the primary, is taken back. */
  private CompletableFuture<?> upkeep(GroupSurvey survey) {
    if (survey.highestEpoch() > survey.group().epoch()) {
      return journal.append(new Entry.Led(survey.highestEpoch()));
    }
    return ControllerSession.forEach(
        survey.outsiders().stream().filter(survey::isInStep).toList(),
        replica -> enlist(replica, survey, survey.group()));
  }

  /** An election or a promotion came to nothing. The primary outbids it, which lifts any fences. */
  private CompletableFuture<?> reinstate(Report primary, GroupSurvey survey, long epoch) {
    absentees.requireNoLease(survey, survey.failoverTimeoutMillis(), Optional.empty());
    return enlist(primary, survey, new StandaloneGroup(survey.group().id(), epoch));
  }

  private CompletableFuture<Boolean> enlist(
      Report node, GroupSurvey survey, StandaloneGroup group) {
    List<NodeRef> all = survey.reports().stream().map(Report::node).toList();
    return GroupSteps.enlist(session.nodes(), node.node(), all, group).thenApply(_ -> true);
  }

  private CompletableFuture<?> failOver(GroupSurvey survey, State state) {
    long timeoutMillis = survey.failoverTimeoutMillis();
    List<Report> voters =
        survey.members().stream().filter(member -> member.said().role() != Role.LEADING).toList();
    if (!lease.hasLapsed(timeoutMillis)
        || voters.stream().anyMatch(voter -> voter.said().leaderSilenceMillis() < timeoutMillis)) {
      leaderless =
          !voters.isEmpty()
              && voters.stream()
                  .allMatch(
                      voter ->
                          voter.said().leaderSilenceMillis() >= timeoutMillis - 2 * TICK_MILLIS);
      return completedFuture(false);
    }
    absentees.requireNoLease(survey, timeoutMillis, lease.promise());
    RetryableException.unless(
        survey.outsiders().stream().allMatch(Report::isBlankReplica),
        "somebody has set a node's role by hand");
    Plan plan =
        new GroupPlanner(session, state, survey)
            .failOver(promisedEpoch(survey))
            .orElseThrow(
                () ->
                    new RetryableException(
                        "no node that answers and may lead is known to have the last primary's"
                            + " data. To go on without the others, send one GROUP LEAD"));
    return elect(plan, voters, state);
  }

  private CompletableFuture<?> elect(Plan plan, List<Report> voters, State state) {
    proposedEpoch = electionIn(plan).orElseThrow().epoch();
    return ControllerSession.forEach(
            voters.stream().filter(voter -> voter.said().knowsLeases()).toList(),
            voter ->
                session.nodes().call(voter.node().address(), "GROUP", "FENCE", "" + proposedEpoch))
        .thenCompose(_ -> starter.apply(new Planner.Proposal(plan, null, state.lastJob())));
  }

  /** The epoch of the last election that may have been held. */
  private long electionEpoch() {
    return journal.state().jobs().stream()
        .flatMap(job -> electionIn(job.plan()).stream())
        .mapToLong(Step.Elect::epoch)
        .reduce(proposedEpoch, Math::max);
  }

  /** The same, or that of one for which a member was only fenced. */
  private long promisedEpoch(GroupSurvey survey) {
    return survey.statuses().stream()
        .mapToLong(GroupStatus::fenceEpoch)
        .reduce(electionEpoch(), Math::max);
  }

  private static Optional<Step.Elect> electionIn(Plan plan) {
    return !plan.steps().isEmpty() && plan.steps().getFirst() instanceof Step.Elect election
        ? Optional.of(election)
        : Optional.empty();
  }

  private void looked(@Nullable Throwable failure) {
    String problem =
        failure == null ? "" : String.valueOf(RetryableException.unwrap(failure).getMessage());
    if (!problem.isEmpty() && !problem.equals(lastProblem)) {
      session.log().warn("Cannot look after the group: {}", problem);
    }
    lastProblem = problem;
    proposedEpoch = 0;
    lookAgain();
  }
}
