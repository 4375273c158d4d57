package io.baton.controller.plan;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.baton.controller.model.Addresses;
import io.baton.controller.model.Measure;
import io.baton.controller.model.Plan;
import io.baton.controller.model.Refusal;
import io.baton.controller.model.Request;
import io.baton.controller.model.State;
import io.baton.controller.model.Status;
import io.baton.controller.model.Step;
import io.baton.controller.survey.ControllerSession;
import io.baton.controller.survey.GroupSurvey;
import io.baton.controller.survey.RetryableException;
import io.baton.controller.survey.Survey;
import io.baton.remote.topology.NodeRef;
import io.baton.remote.topology.NodeView;
import io.baton.remote.topology.TopologyView;
import io.baton.runtime.Endpoint;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Gathers what a request needs to know, and has it planned. */
public final class Planner {
  private final ControllerSession session;

  /**
   * A plan, and what it rests on.
   *
   * @param view absent if the plan founds a cluster, or is about a standalone group
   * @param lastJob the latest job that had ended, or was known not to conflict
   * @param command what its {@link Step.Change} sends. It may hold secrets, and is never stored
   */
  public record Proposal(
      Plan plan, @Nullable TopologyView view, long lastJob, List<String> command) {
    public Proposal(Plan plan, @Nullable TopologyView view, long lastJob) {
      this(plan, view, lastJob, List.of());
    }

    Proposal with(Plan next) {
      return new Proposal(next, view, lastJob, command);
    }

    @Override
    public String toString() {
      return plan.summary();
    }

    /** Whether the shards that the plan claims still are as they were. */
    public boolean suits(TopologyView now) {
      return view == null || roles(view).equals(roles(now));
    }

    private Set<NodeView.Role> roles(TopologyView of) {
      Set<String> claims = new HashSet<>(plan.claims());
      return of.members().stream()
          .filter(member -> claims.contains(member.shard()))
          .map(NodeView::role)
          .collect(Collectors.toSet());
    }
  }

  public Planner(ControllerSession session) {
    this.session = session;
  }

  /** Fails with a {@link Refusal} if the request cannot be met. */
  public CompletableFuture<Proposal> plan(Request request, State state) {
    if (request.named().size() > Request.MAX_NODES) {
      throw Refusal.invalid("a request may name %d nodes", Request.MAX_NODES);
    }
    return refusing(
            switch (request) {
              case Request.Adopt adopt -> adopt(adopt, state);
              case Request.Create _ -> found(request, state);
              case Request.Apply apply -> apply(apply, state);
              case Request.ForAllNodes all ->
                  new Reconfiguration(session, requireManaged(state)).plan(all);
              default ->
                  state.group() == null
                      ? change(request, state, draft -> fill(draft, request))
                      : changeGroup(request, state);
            })
        .thenApply(proposal -> withinRestart(request, proposal));
  }

  private static Proposal withinRestart(Request request, Proposal proposal) {
    Request.Restart restart =
        switch (request) {
          case Request.Drain drain -> drain.restart();
          case Request.Undrain undrain -> undrain.restart();
          default -> null;
        };
    return restart == null ? proposal : proposal.with(proposal.plan.within(restart));
  }

  private CompletableFuture<Proposal> apply(Request.Apply wanted, State state) {
    var confinement = new Confinement(session, state, wanted);
    var planner = new ApplyPlanner(session, state, wanted, next -> plan(next, state));
    if (wanted.ifRemoving()) {
      return confinement.plan(planner::plan);
    }
    confinement.requireAdmitted();
    return planner.plan();
  }

  private CompletableFuture<Proposal> changeGroup(Request request, State state) {
    return GroupSurvey.of(session, state)
        .thenCompose(
            survey ->
                new Logins(session, state)
                    .requireOnSuccessor(
                        new GroupPlanner(session, state, survey).plan(request),
                        _ -> survey.leader().orElseThrow().node()))
        .thenApply(plan -> new Proposal(plan, null, state.lastJob()));
  }

  /** Like a rebalance, but a primary without slots gets none: it may be meant as a replica. */
  public CompletableFuture<Proposal> planAutomatically(State state) {
    Measure by = state.policy().by();
    return refusing(
        change(
            new Request.Rebalance(by, null),
            state,
            draft -> new Scaling(draft).rebalanceAutomatically(by)));
  }

  /** The managed cluster or group as it is now. */
  public CompletableFuture<Status> status(State state) {
    return state.group() == null
        ? survey(state).thenApply(survey -> survey.status(state))
        : GroupSurvey.of(session, state).thenApply(survey -> survey.status(state));
  }

  private CompletableFuture<Survey> survey(State state) {
    return refusing(
        session
            .nodes()
            .anyView(requireManaged(state).nodes())
            .thenCompose(view -> Survey.of(session, view)));
  }

  /** Refuses a state without nodes. */
  public static State requireManaged(State state) {
    if (state.nodes().isEmpty()) {
      throw Refusal.because(
          "this controller manages no cluster yet; start with `baton cluster create` or `baton"
              + " cluster adopt`");
    }
    return state;
  }

  private CompletableFuture<Proposal> adopt(Request.Adopt request, State state) {
    Endpoint node = Addresses.parse(request.node());
    return session
        .nodes()
        .info(node, "INFO", "cluster")
        .thenCompose(
            info ->
                info.number("cluster_enabled") == 1
                    ? found(request, state)
                    : adoptGroup(node, state));
  }

  private CompletableFuture<Proposal> adoptGroup(Endpoint node, State state) {
    return new GroupAdoption(session, state)
        .plan(node)
        .thenCompose(
            plan ->
                requireNoOtherGroup(((Step.Enlist) plan.steps().getFirst()).nodes(), state)
                    .thenCompose(
                        _ -> RetryableException.tolerate(session.nodes().anyView(state.nodes())))
                    .thenApply(
                        cluster -> {
                          if (cluster.isPresent()) {
                            throw Founding.taken(cluster.get());
                          }
                          return new Proposal(plan, null, state.lastJob());
                        }));
  }

  /** A managed group is given up only for one that shares a node with it, or if it is gone. */
  private CompletableFuture<?> requireNoOtherGroup(List<NodeRef> wanted, State state) {
    if (state.group() == null || !Collections.disjoint(wanted, state.nodes())) {
      return completedFuture(true);
    }
    return GroupSurvey.of(session, state)
        .thenAccept(
            survey ->
                RetryableException.unless(
                    survey.members().isEmpty(),
                    "this controller already manages the group of "
                        + state.nodes().getFirst()
                        + "; adopt this one with a --name of its own"));
  }

  private CompletableFuture<Proposal> found(Request request, State state) {
    return requireNoOtherGroup(List.of(), state)
        .thenCompose(_ -> RetryableException.tolerate(session.nodes().anyView(state.nodes())))
        .thenCompose(
            managed ->
                NamedNodes.resolve(session, request.named(), null)
                    .thenCompose(
                        names ->
                            new Founding(session, state, managed.orElse(null), names)
                                .plan(request)))
        .thenApply(plan -> new Proposal(plan, null, state.lastJob()));
  }

  private CompletableFuture<Proposal> change(
      Request request, State state, Consumer<PlanDraft> planning) {
    Measure by = measure(request);
    return survey(state)
        .thenCompose(
            survey -> by == null ? completedFuture(survey) : survey.withFigures(session, by))
        .thenCompose(
            survey ->
                NamedNodes.resolve(session, request.named(), survey)
                    .thenCompose(
                        names -> {
                          var draft = new PlanDraft(state, survey, names);
                          planning.accept(draft);
                          return withLogins(draft.finish(session.newName()), survey.view(), state);
                        })
                    .thenApply(plan -> new Proposal(plan, survey.view(), state.lastJob())));
  }

  /** A node may need a password in order to join, so it gets the settings first. */
  private CompletableFuture<Plan> withLogins(Plan plan, TopologyView view, State state) {
    var logins = new Logins(session, state);
    return !plan.steps().isEmpty()
            && plan.steps().getFirst() instanceof Step.Join(List<NodeRef> newcomers)
        ? logins.copyTo(newcomers, view.myself().ref(), plan, 0)
        : logins.requireOnSuccessor(
            plan,
            successor -> view.shardOf(view.member(successor.id()).orElseThrow()).primary().ref());
  }

  /** What the request balances, or null if it never moves slots. */
  private static @Nullable Measure measure(Request request) {
    return switch (request) {
      case Request.AddShard add -> requireNonNullElse(add.by(), Measure.SLOTS);
      case Request.RemoveShard remove -> requireNonNullElse(remove.by(), Measure.SLOTS);
      case Request.Rebalance rebalance -> requireNonNullElse(rebalance.by(), Measure.SLOTS);
      case Request.Move _, Request.Drain _, Request.Undrain _ -> Measure.SLOTS;
      default -> null;
    };
  }

  private static void fill(PlanDraft draft, Request request) {
    Measure by = requireNonNullElse(measure(request), Measure.SLOTS);
    var scaling = new Scaling(draft);
    var maintenance = new Maintenance(draft);
    switch (request) {
      case Request.AddShard add -> scaling.addShard(add.named(), by);
      case Request.RemoveShard remove -> scaling.removeShard(remove.node(), by, remove.lost());
      case Request.Move move -> scaling.move(move.slots(), move.to());
      case Request.Rebalance rebalance ->
          scaling.rebalance(by, requireNonNullElse(rebalance.weights(), Map.of()));
      case Request.AutoRebalance auto -> scaling.automate(auto);
      case Request.AddReplica add -> maintenance.addReplica(add.node(), add.primary());
      case Request.RemoveNode(String node) -> maintenance.removeNode(node);
      case Request.Switchover(String node) -> maintenance.switchOver(node);
      case Request.Drain(String node, _) -> maintenance.drain(node);
      case Request.Undrain(String node, _) -> maintenance.undrain(node);
      case Request.Settle(String job) -> new Settlement(draft).settle(job);
      case Request.Create _, Request.Adopt _, Request.Apply _, Request.ForAllNodes _ ->
          throw new IllegalArgumentException("it has a planner of its own");
    }
  }

  /** Turns a retryable failure into a {@link Refusal}, since planning never waits. */
  private static <T> CompletableFuture<T> refusing(CompletableFuture<T> work) {
    return RetryableException.recover(
        work, failure -> failedFuture(Refusal.because("%s", failure.reason())));
  }
}
