package io.baton.controller.job;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.baton.controller.model.Entry;
import io.baton.controller.model.Job;
import io.baton.controller.model.Pace;
import io.baton.controller.model.Plan;
import io.baton.controller.model.Refusal;
import io.baton.controller.model.Request;
import io.baton.controller.model.State;
import io.baton.controller.plan.Planner;
import io.baton.controller.survey.ControllerSession;
import io.baton.controller.survey.RetryableException;
import io.baton.remote.topology.NodeRef;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/**
 * Plans, accepts and runs jobs while this member leads. It stops when its {@link ControllerSession}
 * is closed.
 */
public final class Coordinator {
  private static final int MAX_PROPOSALS = 64;
  private static final long PROPOSAL_MILLIS = 600_000;

  private final ControllerSession session;
  private final Journal journal;
  private final Planner planner;
  private final SequencedMap<String, Planner.Proposal> proposals = new LinkedHashMap<>();
  private final Map<Long, JobRun> runs = new TreeMap<>();

  /** Jobs are accepted one at a time, so that each is checked against all before it. */
  private CompletableFuture<?> accepting = completedFuture(true);

  /** Takes up the open jobs at once. */
  public Coordinator(ControllerSession session, Journal journal) {
    this.session = session;
    this.journal = journal;
    this.planner = new Planner(session);
    for (Job job : journal.state().openJobs()) {
      session.log().info("Resuming job {}: {}", job.id(), job.plan().summary());
      run(job, List.of());
    }
    new AutoBalancer(session, journal, planner, proposal -> accept(proposal, Pace.DEFAULT)).start();
    new GroupWatch(session, journal, proposal -> accept(proposal, Pace.DEFAULT)).start();
  }

  /** Changes nothing. The plan can be {@linkplain #start started} for ten minutes. */
  public CompletableFuture<Plan> plan(Request request) {
    return planner
        .plan(request, journal.state())
        .thenApply(
            proposal -> {
              Plan plan = proposal.plan();
              requireNoConflict(
                  plan,
                  request instanceof Request.Rebalance
                      || request instanceof Request.Move
                      || request instanceof Request.Apply);
              proposals.put(plan.id(), proposal);
              if (proposals.size() > MAX_PROPOSALS) {
                proposals.pollFirstEntry();
              }
              session.later(PROPOSAL_MILLIS, () -> proposals.remove(plan.id()));
              return plan;
            });
  }

  /** Starting a plan again gives the job that it became, so a client may safely repeat this. */
  public CompletableFuture<Job> start(String planId, Pace pace) {
    Optional<Job> started = journal.state().jobOfPlan(planId);
    if (started.isPresent()) {
      return completedFuture(live(started.get()));
    }
    Planner.Proposal proposal = proposals.get(planId);
    if (proposal == null) {
      throw stale("it is unknown, it is over ten minutes old, or another controller leads now");
    }
    return accept(proposal, pace);
  }

  Optional<Plan> proposed(String planId) {
    return Optional.ofNullable(proposals.get(planId)).map(Planner.Proposal::plan);
  }

  public Job job(long id) {
    return live(
        journal
            .state()
            .job(id)
            .orElseThrow(
                () ->
                    new Refusal(
                        Refusal.Code.NOT_FOUND,
                        "there is no job " + id + "; `baton cluster jobs` lists them")));
  }

  public List<Job.Summary> jobs() {
    return Job.list(journal.state().jobs().stream().map(this::live).toList());
  }

  /** Moves that are open roll back, and those that are done stay done. */
  public CompletableFuture<Job> cancel(long id) {
    if (!job(id).isOpen() && job(id).state() != Job.Phase.CANCELLED) {
      throw new Refusal(Refusal.Code.CONFLICT, "job " + id + " has already " + job(id).state());
    }
    return journal
        .append(new Entry.Cancelled(id))
        .thenApply(
            _ -> {
              if (job(id).state() == Job.Phase.RUNNING) {
                throw new Refusal(
                    Refusal.Code.CONFLICT,
                    "job " + id + " has gone too far to be undone, and will finish");
              }
              Optional.ofNullable(runs.get(id)).ifPresent(JobRun::advance);
              return job(id);
            });
  }

  private CompletableFuture<Job> accept(Planner.Proposal proposal, Pace pace) {
    CompletableFuture<Job> accepted =
        accepting.thenCompose(
            _ ->
                journal
                    .state()
                    .jobOfPlan(proposal.plan().id())
                    .map(CompletableFuture::completedFuture)
                    .orElseGet(
                        () -> check(proposal).thenCompose(nodes -> append(proposal, pace, nodes))));
    accepting = accepted.handle((_, _) -> true);
    return accepted;
  }

  /** Gives the cluster's nodes as they are now. */
  private CompletableFuture<List<NodeRef>> check(Planner.Proposal proposal) {
    State state = journal.state();
    requireNoConflict(proposal.plan(), false);
    for (Job job : state.jobs()) {
      if (job.id() > proposal.lastJob() && job.plan().conflictsWith(proposal.plan())) {
        throw stale("job " + job.id() + " has run since");
      }
    }
    if (proposal.view() == null) {
      return completedFuture(state.nodes());
    }
    return RetryableException.recover(
            session.nodes().anyView(state.nodes()),
            failure -> failedFuture(stale(failure.reason())))
        .thenApply(
            view -> {
              if (!proposal.suits(view)) {
                throw stale("roles or slots have changed since");
              }
              return view.refs();
            })
        .thenCompose(nodes -> requireSilent(proposal.plan().givenUp()).thenApply(_ -> nodes));
  }

  /** A lost shard that has come back has the data that the plan would give up. */
  private CompletableFuture<?> requireSilent(List<NodeRef> lost) {
    return ControllerSession.forEach(
            lost, node -> RetryableException.tolerate(session.nodes().view(node)))
        .thenAccept(
            views -> {
              for (int i = 0; i < lost.size(); i++) {
                if (views.get(i).isPresent()) {
                  throw stale(lost.get(i) + " answers again, so its shard is not lost");
                }
              }
            });
  }

  /**
   * The first entry also proves that there is a quorum. A leader that had just lost it would keep
   * the job in its own log, and start it much later, although its client was told of a failure.
   */
  private CompletableFuture<Job> append(Planner.Proposal proposal, Pace pace, List<NodeRef> nodes) {
    Plan plan = proposal.plan();
    return journal
        .append(new Entry.Seen(nodes))
        .thenCompose(
            _ -> journal.append(new Entry.Accepted(plan, pace, session.clock().wallMillis())))
        .thenApply(
            state -> {
              Job job = state.jobOfPlan(plan.id()).orElseThrow();
              session.log().info("Job {} begins: {}", job.id(), plan.summary());
              proposals.remove(plan.id());
              run(job, proposal.command());
              return job;
            });
  }

  /**
   * Refuses a plan that conflicts with an open job. That includes a plan with no moves, which may
   * be empty only because the other job is half done.
   */
  private void requireNoConflict(Plan plan, boolean aboutSlots) {
    for (Job job : journal.state().openJobs()) {
      if (job.plan().conflictsWith(plan) || (aboutSlots && job.plan().movesSlots())) {
        throw new Refusal(
            Refusal.Code.CONFLICT,
            "this conflicts with job %d (%s), which is running; wait for it, or stop it with `baton cluster cancel %d`"
                .formatted(job.id(), job.plan().summary(), job.id()));
      }
    }
  }

  private static Refusal stale(String why) {
    return new Refusal(
        Refusal.Code.STALE_PLAN, "the plan cannot be started: " + why + "; ask again");
  }

  private void run(Job job, List<String> command) {
    var run = new JobRun(session, journal, job.id(), command, () -> runs.remove(job.id()));
    runs.put(job.id(), run);
    run.advance();
  }

  private Job live(Job job) {
    JobRun run = runs.get(job.id());
    return run == null ? job : run.withLiveProgress(job);
  }
}
