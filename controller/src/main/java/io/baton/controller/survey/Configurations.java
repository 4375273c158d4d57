package io.baton.controller.survey;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.baton.controller.model.Comparison;
import io.baton.controller.model.State;
import io.baton.doctor.Variants;
import io.baton.protocol.peer.NodeSettings;
import io.baton.protocol.peer.NodeUsers;
import io.baton.remote.topology.NodeRef;
import io.baton.remote.topology.TopologyView;
import io.baton.runtime.Endpoint;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads the nodes' settings and users. */
public final class Configurations {
  private Configurations() {}

  public static CompletableFuture<NodeUsers> users(NodeClient nodes, NodeRef node) {
    return nodes.ask(node.address(), NodeUsers::of, "ACL", "LIST");
  }

  /** Those of these names or patterns. */
  public static CompletableFuture<Map<String, String>> settings(
      NodeClient nodes, NodeRef node, List<String> names) {
    return nodes.ask(
        node.address(),
        NodeSettings::of,
        Stream.concat(Stream.of("CONFIG", "GET"), names.stream()).toArray(String[]::new));
  }

  /** The members of the cluster as it is now, or of the group. */
  public static CompletableFuture<List<NodeRef>> members(NodeClient nodes, State state) {
    return state.group() == null
        ? nodes.anyView(state.nodes()).thenApply(TopologyView::refs)
        : completedFuture(state.nodes());
  }

  public static CompletableFuture<Comparison> compareSettings(NodeClient nodes, State state) {
    return compare(nodes, state, node -> settings(nodes, node, List.of("*")), Variants::ofSettings);
  }

  public static CompletableFuture<Comparison> compareUsers(NodeClient nodes, State state) {
    return compare(nodes, state, node -> users(nodes, node), Variants::ofUsers);
  }

  private static <T> CompletableFuture<Comparison> compare(
      NodeClient nodes,
      State state,
      Function<NodeRef, CompletableFuture<T>> read,
      Function<Map<Endpoint, T>, List<Variants>> group) {
    Map<Endpoint, T> found =
        new TreeMap<>(Comparator.comparing(Endpoint::host).thenComparingInt(Endpoint::port));
    List<String> problems = new ArrayList<>();
    return members(nodes, state)
        .thenCompose(
            all ->
                ControllerSession.forEach(
                    all,
                    node ->
                        RetryableException.recover(
                            read.apply(node)
                                .thenApply(own -> found.put(node.address(), own) == null),
                            failure -> completedFuture(problems.add(failure.reason())))))
        .thenApply(_ -> new Comparison(group.apply(found), problems));
  }
}
