package io.baton.controller.job;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.baton.controller.model.Progress.Phase;
import io.baton.controller.model.Step;
import io.baton.controller.survey.Activity;
import io.baton.controller.survey.ControllerSession;
import io.baton.controller.survey.RetryableException;
import io.baton.protocol.SlotSet;
import io.baton.protocol.peer.InfoFields;
import io.baton.protocol.resp.Reply;
import io.baton.remote.topology.NodeRef;
import io.baton.remote.topology.NodeView;
import io.baton.runtime.Endpoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Runs every kind of step but a move. The step is done when a turn ends without a {@link
 * RetryableException}.
 */
final class NodeRun extends StepRun {
  private static final long SYNC_POLL_MILLIS = 50;

  /** A manual failover gives up after 5 s, and only then is it asked for again. */
  private static final long FAILOVER_MILLIS = 6000;

  private static final long QUIET_MILLIS = 1000;
  private static final long MAX_LINGER_MILLIS = 60_000;

  private final MembershipSteps membership;
  private final GroupSteps group;
  private final SettingSteps settings;
  private final long startedMillis;
  private long failoverDueMillis;

  /** Until then, a failover that an earlier leader asked for may happen. */
  private final long doubtEndMillis;

  NodeRun(Context context) {
    super(context);
    this.membership = new MembershipSteps(context);
    this.group = new GroupSteps(context);
    this.startedMillis = clock.millis();
    this.settings = new SettingSteps(context);
    this.failoverDueMillis = startedMillis;
    this.doubtEndMillis = startedMillis + (progress.state() == Phase.RUNNING ? FAILOVER_MILLIS : 0);
  }

  @Override
  CompletableFuture<Long> turn() {
    if (isStopping()) {
      return context.step() instanceof Step.Promote(NodeRef node)
          ? stopPromoting(node)
          : end(Phase.CANCELLED, "");
    }
    return switch (context.step()) {
      case Step.Assign assign -> endAfter(assign(assign));
      case Step.Join join -> endAfter(membership.join(join.nodes()));
      case Step.Replicate replicate -> replicate(replicate.node(), replicate.primary());
      case Step.Follow follow when follow.primary() == null -> endAfter(group.follow(follow));
      case Step.Follow follow -> group.follow(follow).thenCompose(_ -> awaitCopy(follow.node()));
      case Step.Enlist enlist -> endAfter(group.enlist(enlist));
      case Step.Elect elect ->
          // A failed election is not retried, so that {@link GroupWatch} can choose another node.
          RetryableException.recover(
              endAfter(group.elect(elect)), failure -> end(Phase.FAILED, failure.reason()));
      case Step.Promote promote when isStandalone() ->
          endAfter(group.promote(promote.node(), this::failoverOrdered));
      case Step.Agree _ when isStandalone() -> endAfter(group.agree());
      case Step.Promote promote -> endAfter(promote(promote.node()));
      case Step.Agree agree -> endAfter(membership.agree(agree.nodes(), agree.serving()));
      case Step.Linger linger -> linger(linger.nodes());
      case Step.Forget forget -> endAfter(membership.forget(forget.nodes()));
      case Step.Reset reset -> endAfter(membership.reset(reset.node()));
      case Step.Keep keep -> endAfter(keep(keep));
      case Step.Change change -> settings.change(change).thenCompose(this::endUnless);
      case Step.Copy copy when context.job().plan().changesAllNodes() ->
          settings.copy(copy).thenCompose(this::endUnless);
      // A node whose files are read-only may still join.
      case Step.Copy copy ->
          settings.copy(copy).thenCompose(unsaved -> end(Phase.DONE, unsaved.orElse("")));
      case Step.Note _ -> end(Phase.DONE, "");
      case Step.Move _ -> throw new IllegalStateException("a move has a run of its own");
    };
  }

  /** An order cannot be taken back, so this waits for what comes of it. */
  private CompletableFuture<Long> stopPromoting(NodeRef node) {
    boolean mayHappen = clock.millis() < Math.max(failoverDueMillis, doubtEndMillis);
    return RetryableException.tolerate(nodes.info(node.address(), "INFO", "replication"))
        .thenCompose(
            info -> {
              if (info.filter(InfoFields::isPrimary).isPresent()) {
                return end(Phase.DONE, "");
              }
              return mayHappen ? completedFuture(SYNC_POLL_MILLIS) : end(Phase.CANCELLED, "");
            });
  }

  private boolean isStandalone() {
    return context.journal().state().group() != null;
  }

  private CompletableFuture<Long> endUnless(Optional<String> failure) {
    return end(failure.isPresent() ? Phase.FAILED : Phase.DONE, failure.orElse(""));
  }

  private CompletableFuture<Long> endAfter(CompletableFuture<?> work) {
    return work.thenCompose(_ -> end(Phase.DONE, ""));
  }

  /**
   * Gives a node its slots and first epoch. A refusal of the epoch is ignored: the node has one
   * already, or is in a cluster, which resolves collisions itself.
   */
  private CompletableFuture<?> assign(Step.Assign step) {
    Endpoint node = step.node().address();
    return nodes
        .view(step.node())
        .thenCompose(
            view -> {
              List<String> command = new ArrayList<>(List.of("CLUSTER", "ADDSLOTSRANGE"));
              List<SlotSet.Range> missing = step.slots().minus(view.myself().slots()).ranges();
              missing.forEach(
                  range -> command.addAll(List.of("" + range.first(), "" + range.last())));
              return missing.isEmpty()
                  ? nodes.call(node, "PING")
                  : nodes.call(node, command.toArray(String[]::new));
            })
        .thenCompose(
            ok ->
                step.epoch() == 0
                    ? completedFuture(ok)
                    : nodes.send(node, "CLUSTER", "SET-CONFIG-EPOCH", "" + step.epoch()));
  }

  private CompletableFuture<Long> replicate(NodeRef node, NodeRef primary) {
    return nodes
        .view(node)
        .thenCompose(
            view -> {
              NodeView self = view.myself();
              boolean inShard =
                  view.member(primary.id())
                      .filter(other -> other.shard().equals(self.shard()))
                      .isPresent();
              RetryableException.unless(
                  !inShard || !self.isPrimary(), node + " has not stepped down yet");
              return inShard
                  ? completedFuture(new Reply.Nil())
                  : nodes.call(node.address(), "CLUSTER", "REPLICATE", primary.id());
            })
        .thenCompose(_ -> awaitCopy(node));
  }

  /** A full sync may take any time, so it counts as progress. */
  private CompletableFuture<Long> awaitCopy(NodeRef node) {
    return nodes
        .info(node.address(), "INFO", "replication", "persistence")
        .thenCompose(
            info -> {
              if (info.isFollowing()) {
                return end(Phase.DONE, "");
              }
              RetryableException.unless(
                  info.number("master_sync_in_progress") + info.number("loading") > 0,
                  node + " is waiting for a copy of its primary's data");
              progress = progress.in(Phase.RUNNING, node + " is copying its primary's data");
              return completedFuture(SYNC_POLL_MILLIS);
            });
  }

  private CompletableFuture<?> promote(NodeRef node) {
    return nodes
        .view(node)
        .thenCompose(
            view -> {
              if (view.myself().isPrimary()) {
                return completedFuture(true);
              }
              CompletableFuture<?> asked = completedFuture(true);
              if (clock.millis() >= failoverDueMillis) {
                asked =
                    nodes
                        .requireStarted(runningMembers(view, view.myself()))
                        .thenCompose(_ -> nodes.call(node.address(), "CLUSTER", "FAILOVER"))
                        .thenRun(this::failoverOrdered);
              }
              return asked.thenCompose(
                  _ -> failedFuture(new RetryableException(node + " has not won its election")));
            });
  }

  private void failoverOrdered() {
    failoverDueMillis = clock.millis() + FAILOVER_MILLIS;
  }

  /**
   * Waits until clients have stopped using the leaving nodes, which redirect them now but would
   * give errors once reset.
   */
  private CompletableFuture<Long> linger(List<NodeRef> leaving) {
    return visits(leaving)
        .thenCompose(
            before ->
                context
                    .session()
                    .sleep(QUIET_MILLIS)
                    .thenCompose(_ -> visits(leaving))
                    .thenApply(before::equals))
        .thenCompose(
            quiet -> {
              progress = progress.in(Phase.RUNNING, "clients are still coming");
              return quiet || clock.millis() - startedMillis > MAX_LINGER_MILLIS
                  ? end(Phase.DONE, "")
                  : completedFuture(0L);
            });
  }

  private CompletableFuture<List<Optional<Long>>> visits(List<NodeRef> leaving) {
    return ControllerSession.forEach(
        leaving, node -> RetryableException.tolerate(Activity.requests(nodes, node)));
  }

  private CompletableFuture<?> keep(Step.Keep step) {
    return nodes
        .ask(step.node().address(), Reply::asLong, "CLUSTER", "SLOTKEEP", step.move())
        .thenAccept(
            open ->
                RetryableException.unless(open == 0, step.node() + " has not ended the move yet"));
  }
}
