package io.baton.controller.job;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.baton.controller.survey.ControllerSession;
import io.baton.controller.survey.NodeClient;
import io.baton.controller.survey.RetryableException;
import io.baton.protocol.SlotSet;
import io.baton.protocol.resp.Reply;
import io.baton.remote.topology.NodeRef;
import io.baton.remote.topology.NodeView;
import io.baton.remote.topology.TopologyView;
import io.baton.runtime.Endpoint;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;

/** The steps that concern every node of the cluster. Each call is one turn of its step. */
final class MembershipSteps {
  /** Introductions for a node in one turn. In a large cluster, gossip does most of the rest. */
  private static final int MAX_MEETINGS = 32;

  private final StepRun.Context context;
  private final NodeClient nodes;

  /** The nodes that need not be asked again. */
  private final Set<String> settled = new HashSet<>();

  MembershipSteps(StepRun.Context context) {
    this.context = context;
    this.nodes = context.session().nodes();
  }

  CompletableFuture<?> join(List<NodeRef> newcomers) {
    return context
        .cluster()
        .thenCompose(
            cluster -> {
              Map<String, NodeRef> all = new LinkedHashMap<>();
              Stream.concat(cluster.refs().stream(), newcomers.stream())
                  .forEach(node -> all.putIfAbsent(node.id(), node));
              List<NodeRef> wanted =
                  all.values().stream()
                      .filter(
                          node -> !cluster.member(node.id()).map(NodeView::failed).orElse(false))
                      .toList();
              return ControllerSession.forEach(
                  unsettled(newcomers),
                  node ->
                      nodes.view(node).thenCompose(view -> introduce(view, wanted, all.keySet())));
            });
  }

  private CompletableFuture<Boolean> introduce(
      TopologyView view, List<NodeRef> wanted, Set<String> allowed) {
    NodeView node = view.myself();
    List<NodeRef> unmet =
        wanted.stream()
            .filter(other -> view.member(other.id()).isEmpty())
            .limit(MAX_MEETINGS)
            .toList();
    if (unmet.isEmpty()) {
      return completedFuture(settled.add(node.id()));
    }
    // The node may have joined another cluster since the plan was made, and MEET would merge the
    // two.
    for (NodeView known : view.members()) {
      RetryableException.unless(
          allowed.contains(known.id()),
          node + " knows " + known + ", which is not in this cluster");
    }
    return ControllerSession.forEach(unmet, other -> meet(node, other))
        .thenCompose(
            _ ->
                failedFuture(
                    new RetryableException(
                        node
                            + " has not met "
                            + unmet.getFirst()
                            + " on its bus port "
                            + unmet.getFirst().busPort())));
  }

  /** MEET takes no host name, so a node that goes by one is asked for its address. */
  private CompletableFuture<Reply> meet(NodeView node, NodeRef other) {
    CompletableFuture<Endpoint> address =
        other.address().isName()
            ? nodes.view(other).thenApply(view -> view.myself().listedAt())
            : completedFuture(other.address());
    return address.thenCompose(
        at ->
            nodes.call(
                node.address(),
                "CLUSTER",
                "MEET",
                at.host(),
                "" + at.port(),
                "" + other.busPort()));
  }

  CompletableFuture<?> agree(List<NodeRef> subjects, boolean serving) {
    return ControllerSession.forEach(
            subjects,
            node -> RetryableException.tolerate(nodes.view(node).thenApply(TopologyView::myself)))
        .thenApply(selves -> selves.stream().flatMap(Optional::stream).toList())
        .thenCompose(selves -> onEveryNode(view -> completedFuture(requireRoles(view, selves))))
        .thenCompose(
            _ ->
                ControllerSession.forEach(
                    serving ? subjects : List.<NodeRef>of(), this::requireServing))
        .thenCompose(_ -> nodes.requireStarted(serving ? subjects : List.of()));
  }

  private static boolean requireRoles(TopologyView view, List<NodeView> selves) {
    for (NodeView self : selves) {
      RetryableException.unless(
          view.confirms(self), view.myself() + " has not heard the latest from " + self);
    }
    return true;
  }

  private CompletableFuture<Void> requireServing(NodeRef node) {
    return nodes
        .info(node.address(), "CLUSTER", "INFO")
        .thenAccept(
            info ->
                RetryableException.unless(
                    info.text("cluster_state").equals("ok"),
                    node + " reports that the cluster is down"));
  }

  CompletableFuture<?> forget(List<NodeRef> leaving) {
    leaving.forEach(node -> settled.add(node.id()));
    return onEveryNode(
        view ->
            ControllerSession.forEach(
                leaving.stream().filter(node -> view.member(node.id()).isPresent()).toList(),
                node -> nodes.call(view.myself().address(), "CLUSTER", "FORGET", node.id())));
  }

  /**
   * A hard reset gives the node a new ID. That lets it rejoin at once, and tells a repeated step
   * that the reset has happened.
   */
  CompletableFuture<?> reset(NodeRef node) {
    return RetryableException.tolerate(nodes.ask(node.address(), Reply::asText, "CLUSTER", "MYID"))
        .thenCompose(
            id ->
                id.filter(node.id()::equals).isPresent()
                    ? requireOtherCopy(node)
                        .thenCompose(_ -> nodes.call(node.address(), "CLUSTER", "RESET", "HARD"))
                    : completedFuture(new Reply.Nil()));
  }

  /**
   * A reset deletes a replica's data, so the primaries that now serve its shard's slots must answer
   * first.
   */
  private CompletableFuture<?> requireOtherCopy(NodeRef node) {
    return nodes
        .view(node)
        .thenApply(own -> own.shardOf(own.myself()).slots())
        .thenCompose(
            slots ->
                slots.isEmpty()
                    ? completedFuture(List.<TopologyView>of())
                    : context.cluster().thenCompose(cluster -> askOwners(cluster, slots, node)));
  }

  private CompletableFuture<List<TopologyView>> askOwners(
      TopologyView cluster, SlotSet slots, NodeRef leaving) {
    return ControllerSession.forEach(
        cluster.members().stream().filter(member -> member.slots().intersects(slots)).toList(),
        owner ->
            RetryableException.recover(
                nodes.view(owner.ref()),
                silence ->
                    failedFuture(
                        new RetryableException(
                            "%s is not reset, since it may have the last copy of its shard's data: %s"
                                .formatted(leaving, silence.reason())))));
  }

  /** A node that does not answer is passed over: the bus tells it when it returns. */
  private CompletableFuture<?> onEveryNode(Function<TopologyView, CompletableFuture<?>> action) {
    return context
        .cluster()
        .thenCompose(
            cluster ->
                ControllerSession.forEach(
                    unsettled(cluster.refs()),
                    node ->
                        RetryableException.tolerate(nodes.view(node))
                            .thenCompose(
                                view ->
                                    view.map(action)
                                        .orElseGet(() -> completedFuture(true))
                                        .thenApply(_ -> settled.add(node.id())))));
  }

  private List<NodeRef> unsettled(List<NodeRef> candidates) {
    return candidates.stream().filter(node -> !settled.contains(node.id())).toList();
  }
}
