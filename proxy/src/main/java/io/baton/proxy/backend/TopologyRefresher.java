package io.baton.proxy.backend;

import static java.util.Objects.requireNonNullElse;

import io.baton.protocol.peer.DatabaseLayout;
import io.baton.protocol.peer.InfoFields;
import io.baton.protocol.resp.Reply;
import io.baton.remote.topology.ReplicationRole;
import io.baton.remote.topology.SlotMap;
import io.baton.runtime.Endpoint;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Keeps the routes fresh. They come only from what nodes say of the topology, never from the text
 * of a redirect, which a script could forge.
 */
public final class TopologyRefresher {
  private final ControlConnections control;
  private final List<Endpoint> seeds;
  private final boolean tls;

  /** Is given the routes that have just been replaced. */
  private final Consumer<SlotMap> onChange;

  /**
   * The callers that wait for a refresh that has yet to begin, by the node that they want asked.
   */
  private final SequencedMap<Endpoint, CompletableFuture<SlotMap>> wanted = new LinkedHashMap<>();

  private SlotMap routes = SlotMap.NONE;
  private DatabaseLayout layout = DatabaseLayout.NONE_WHOLE;
  private Endpoint lastResponder;
  private String lastError = "no node has been asked yet";
  private boolean refreshing;

  TopologyRefresher(
      ControlConnections control, BackendOptions options, Consumer<SlotMap> onChange) {
    this.control = control;
    this.seeds = options.seeds();
    this.tls = options.tls() != null;
    this.onChange = onChange;
    this.lastResponder = seeds.getFirst();
  }

  public SlotMap routes() {
    return routes;
  }

  public DatabaseLayout layout() {
    return layout;
  }

  /** The nodes that are known or given, the likeliest to answer first. */
  public List<Endpoint> candidates() {
    return Stream.of(List.of(lastResponder), routes.nodes(), seeds)
        .flatMap(Collection::stream)
        .distinct()
        .toList();
  }

  /** An upgrade or a restart may have changed it. */
  void refreshLayout() {
    if (routes.isClustered()) {
      var _ =
          control
              .ask(lastResponder, "INFO", "cluster")
              .thenApply(Frames::info)
              .thenAccept(this::adoptLayout);
    }
  }

  /** A node that is yet to be upgraded does not take the layout away. */
  private void adoptLayout(InfoFields info) {
    DatabaseLayout found = DatabaseLayout.of(info);
    layout = found.hasWhole() ? found : layout;
  }

  /** Why the last refresh failed, or empty. */
  public String lastError() {
    return lastError;
  }

  /** Asks whichever node answered last. */
  public CompletableFuture<SlotMap> refresh() {
    return refreshFrom(lastResponder);
  }

  /**
   * Asks this node, or others if it cannot say, and gives the routes as they are then. The question
   * leaves after this call, so the node's answer is no older than what it has told the caller.
   */
  public CompletableFuture<SlotMap> refreshFrom(Endpoint first) {
    CompletableFuture<SlotMap> result =
        wanted.computeIfAbsent(first, _ -> new CompletableFuture<>());
    refreshNext();
    return result;
  }

  /** Whether the routes came from this node, in the last refresh. */
  public boolean cameFrom(Endpoint node) {
    return lastError.isEmpty() && lastResponder.equals(node);
  }

  boolean isRefreshing() {
    return refreshing;
  }

  private void refreshNext() {
    if (refreshing || wanted.isEmpty()) {
      return;
    }
    refreshing = true;
    Map.Entry<Endpoint, CompletableFuture<SlotMap>> next = wanted.pollFirstEntry();
    Deque<Endpoint> untried = new ArrayDeque<>(candidates());
    untried.addFirst(next.getKey());
    query(
        untried,
        new HashSet<>(),
        () -> {
          next.getValue().complete(routes);
          refreshing = false;
          refreshNext();
        });
  }

  private void query(Deque<Endpoint> untried, Set<Endpoint> tried, Runnable then) {
    untried.removeAll(tried);
    Endpoint node = untried.poll();
    if (node == null) {
      then.run();
      return;
    }
    tried.add(node);
    var _ =
        describe(node, untried)
            .whenComplete(
                (found, failure) -> {
                  if (failure == null) {
                    adopt(found, node);
                    then.run();
                  } else {
                    lastError =
                        node + ": " + requireNonNullElse(failure.getCause(), failure).getMessage();
                    query(untried, tried, then);
                  }
                });
  }

  private CompletableFuture<SlotMap> describe(Endpoint node, Deque<Endpoint> untried) {
    if (!routes.shards().isEmpty()) {
      return routes.isClustered() ? describeCluster(node) : describeGroup(node, untried);
    }
    return answerOf(node, "INFO", "cluster")
        .thenApply(Frames::info)
        .thenCompose(
            info -> {
              adoptLayout(info);
              return info.number("cluster_enabled") == 1
                  ? describeCluster(node)
                  : describeGroup(node, untried);
            });
  }

  private CompletableFuture<SlotMap> describeCluster(Endpoint node) {
    return answerOf(node, "CLUSTER", "SHARDS")
        .thenApply(
            shards -> {
              SlotMap found = SlotMap.ofClusterShards(shards, node, tls);
              if (found.shards().isEmpty()) {
                throw new IllegalStateException("it is in no cluster that serves slots");
              }
              return found;
            });
  }

  private CompletableFuture<SlotMap> describeGroup(Endpoint node, Deque<Endpoint> untried) {
    return answerOf(node, "ROLE")
        .thenApply(
            reply ->
                switch (ReplicationRole.parse(reply)) {
                  case ReplicationRole.Primary primary ->
                      SlotMap.standalone(node, primary.replicas());
                  case ReplicationRole.Replica replica -> {
                    untried.addFirst(replica.primary());
                    throw new IllegalStateException("it is a replica");
                  }
                });
  }

  private CompletableFuture<Reply> answerOf(Endpoint node, String... command) {
    return control
        .ask(node, command)
        .thenApply(
            reply -> {
              if (reply instanceof Reply.Failure(String error)) {
                throw new IllegalStateException(error);
              }
              return reply;
            });
  }

  private void adopt(SlotMap found, Endpoint node) {
    lastResponder = node;
    lastError = "";
    if (!found.shards().equals(routes.shards()) || !found.nodes().equals(routes.nodes())) {
      SlotMap old = routes;
      routes = found;
      onChange.accept(old);
    }
  }
}
