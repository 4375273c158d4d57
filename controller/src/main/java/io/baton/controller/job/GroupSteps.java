package io.baton.controller.job;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.baton.controller.model.Entry;
import io.baton.controller.model.StandaloneGroup;
import io.baton.controller.model.Status;
import io.baton.controller.model.Step;
import io.baton.controller.survey.ControllerSession;
import io.baton.controller.survey.GroupSurvey;
import io.baton.controller.survey.GroupSurvey.Report;
import io.baton.controller.survey.NodeClient;
import io.baton.controller.survey.RetryableException;
import io.baton.protocol.peer.GroupStatus;
import io.baton.protocol.peer.InfoFields;
import io.baton.remote.topology.NodeRef;
import io.baton.runtime.Endpoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** The steps of a job on standalone nodes. Each call is one turn of its step. */
final class GroupSteps {
  private static final long SWITCHOVER_MILLIS = 5000;

  /** A member forgets its fence when it restarts, so an older election is held anew. */
  private static final long MAX_ELECTION_AGE_MILLIS = 5000;

  private final StepRun.Context context;
  private final NodeClient nodes;

  GroupSteps(StepRun.Context context) {
    this.context = context;
    this.nodes = context.session().nodes();
  }

  static CompletableFuture<?> enlist(
      NodeClient nodes, NodeRef node, List<NodeRef> all, StandaloneGroup group) {
    List<String> command =
        new ArrayList<>(List.of("GROUP", "JOIN", group.id(), "" + group.epoch()));
    all.stream()
        .filter(other -> !other.equals(node))
        .forEach(
            other -> command.addAll(List.of(other.address().host(), "" + other.address().port())));

    return nodes.call(node.address(), command.toArray(String[]::new));
  }

  CompletableFuture<?> enlist(Step.Enlist step) {
    return ControllerSession.forEach(
        step.nodes(), node -> enlist(nodes, node, step.nodes(), step.group()).thenApply(_ -> true));
  }

  /** The node may have been given data since the plan was made, which REPLICAOF would drop. */
  CompletableFuture<?> follow(Step.Follow step) {
    Endpoint node = step.node().address();
    Optional<Endpoint> wanted = Optional.ofNullable(step.primary()).map(NodeRef::address);
    return nodes
        .info(node, "INFO", "replication", "keyspace")
        .thenCompose(
            info -> {
              if (info.primary().equals(wanted)) {
                return completedFuture(true);
              }
              RetryableException.unless(!info.hasOwnData(), node + " has data of its own");
              return wanted
                  .map(
                      primary -> nodes.call(node, "REPLICAOF", primary.host(), "" + primary.port()))
                  .orElseGet(() -> nodes.call(node, "REPLICAOF", "NO", "ONE"))
                  .thenApply(_ -> true);
            });
  }

  CompletableFuture<?> promote(NodeRef node, Runnable onOrder) {
    return survey()
        .thenCompose(
            survey -> {
              Report leader =
                  survey
                      .leader()
                      .orElseThrow(() -> new RetryableException("the group has no primary"));
              if (leader.node().equals(node)) {
                return completedFuture(true);
              }
              String lastFailure = leader.facts().info().text("master_failover_error");
              var pending =
                  new RetryableException(
                      node
                          + " has not taken over"
                          + (lastFailure.isEmpty() ? "" : ": " + lastFailure));
              return order(leader, survey.report(node), onOrder)
                  .thenCompose(_ -> failedFuture(pending));
            });
  }

  /** FAILOVER must name the replica as its primary knows it. */
  private CompletableFuture<?> order(Report leader, Report target, Runnable onOrder) {
    InfoFields info = leader.facts().info();
    if (!info.text("master_failover_state").equals("no-failover")) {
      return completedFuture(true);
    }
    RetryableException.unless(target.facts().answers(), target.facts().problem());
    for (Report side : List.of(leader, target)) {
      RetryableException.unless(
          !side.facts().info().isStarting(), side.facts().info().describeUnready(side.node()));
    }
    Endpoint listed =
        info.replicas().entrySet().stream()
            .filter(replica -> replica.getValue().equals(target.said().runId()))
            .map(Map.Entry::getKey)
            .findFirst()
            .orElseThrow(
                () -> new RetryableException(target.node() + " is not connected to the primary"));
    onOrder.run();
    return nodes.call(
        leader.node().address(),
        "FAILOVER",
        "TO",
        listed.host(),
        "" + listed.port(),
        "TIMEOUT",
        "" + SWITCHOVER_MILLIS);
  }

  /** The watch has fenced the members. A node of release 0.1 knows only GROUP LEAD. */
  CompletableFuture<?> elect(Step.Elect step) {
    long ageMillis = context.session().clock().wallMillis() - context.job().createdMillis();
    if (ageMillis > MAX_ELECTION_AGE_MILLIS) {
      return failedFuture(new RetryableException("the election was interrupted"));
    }
    return nodes
        .groupStatus(step.node())
        .thenCompose(
            winner -> {
              RetryableException.unless(
                  winner.knowsLeases()
                      || winner.leaderSilenceMillis() >= winner.failoverTimeoutMillis(),
                  step.node() + " has heard from a primary again");
              StandaloneGroup group = context.journal().state().group();
              RetryableException.unless(
                  group == null || !group.inSyncSet().isOn() || winner.sync().isLeader(),
                  step.node() + " does not lead the in-sync set");
              String order = winner.knowsLeases() ? "ELECT" : "LEAD";
              return nodes.call(step.node().address(), "GROUP", order, "" + step.epoch());
            })
        .thenCompose(_ -> context.journal().append(new Entry.Led(step.epoch())));
  }

  /** Every node that answers follows the primary, and knows its epoch. */
  CompletableFuture<?> agree() {
    return survey()
        .thenAccept(
            survey -> {
              for (Report member : survey.members()) {
                RetryableException.unless(
                    survey.health(member) == Status.Health.OK
                        && member.said().epoch() == survey.highestEpoch(),
                    member.node() + " does not follow the primary yet");
                RetryableException.unless(
                    member.said().adopted()
                        || !member.said().knowsLeases()
                        || survey.statuses().stream().filter(GroupStatus::knowsLeases).count() < 2,
                    member.node() + " has not been told of the controller yet");
              }
            });
  }

  private CompletableFuture<GroupSurvey> survey() {
    return GroupSurvey.of(context.session(), context.journal().state());
  }
}
