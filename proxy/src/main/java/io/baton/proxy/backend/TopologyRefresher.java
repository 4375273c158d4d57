package io.baton.proxy.backend;

import static java.util.Objects.requireNonNullElse;

import io.baton.protocol.resp.Reply;
import io.baton.runtime.Endpoint;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Keeps the routes fresh. They come only from what nodes say of the topology, never from the text
 * of a redirect, which a script could forge.
 */
public final class TopologyRefresher {
  private final ControlConnections control;
  private final List<Endpoint> seeds;
  private final String portField;

  /** Is given the routes that have just been replaced. */
  private final Consumer<Routes> onChange;

  /**
   * The callers that wait for a survey which has yet to begin, by the node that they want asked.
   */
  private final SequencedMap<Endpoint, CompletableFuture<Routes>> wanted = new LinkedHashMap<>();

  private Routes routes = Routes.NONE;
  private Endpoint lastResponder;
  private String lastError = "no node has been asked yet";
  private boolean refreshing;

  TopologyRefresher(ControlConnections control, BackendOptions options, Consumer<Routes> onChange) {
    this.control = control;
    this.seeds = options.seeds();
    this.portField = options.tls() == null ? "port" : "tls-port";
    this.onChange = onChange;
    this.lastResponder = seeds.getFirst();
  }

  public Routes routes() {
    return routes;
  }

  /** Why the last survey failed, or empty. */
  public String lastError() {
    return lastError;
  }

  /** Asks whichever node answered last. */
  public CompletableFuture<Routes> refresh() {
    return refreshFrom(lastResponder);
  }

  /**
   * Asks this node, or others if it cannot say, and gives the routes as they are then. The question
   * leaves after this call, so the node's answer is no older than what it has told the caller.
   */
  public CompletableFuture<Routes> refreshFrom(Endpoint first) {
    CompletableFuture<Routes> result =
        wanted.computeIfAbsent(first, _ -> new CompletableFuture<>());
    refreshNext();
    return result;
  }

  /** Whether the routes are this node's own word. */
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
    Map.Entry<Endpoint, CompletableFuture<Routes>> next = wanted.pollFirstEntry();
    Deque<Endpoint> untried = new ArrayDeque<>(List.of(next.getKey(), lastResponder));
    untried.addAll(routes.nodes());
    untried.addAll(seeds);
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

  private CompletableFuture<Routes> describe(Endpoint node, Deque<Endpoint> untried) {
    if (!routes.shards().isEmpty()) {
      return routes.isClustered() ? describeCluster(node) : describeGroup(node, untried);
    }
    return answerOf(node, "INFO", "cluster")
        .thenCompose(
            info ->
                "1".equals(Frames.infoFields(info).get("cluster_enabled"))
                    ? describeCluster(node)
                    : describeGroup(node, untried));
  }

  private CompletableFuture<Routes> describeCluster(Endpoint node) {
    return answerOf(node, "CLUSTER", "SHARDS")
        .thenApply(
            shards -> {
              Routes found = Routes.ofCluster(shards, node, portField);
              if (found.shards().isEmpty()) {
                throw new IllegalStateException("it is in no cluster that serves slots");
              }
              return found;
            });
  }

  private CompletableFuture<Routes> describeGroup(Endpoint node, Deque<Endpoint> untried) {
    return answerOf(node, "ROLE")
        .thenApply(Reply::asList)
        .thenApply(
            role -> {
              if (!role.getFirst().asText().equals("master")) {
                untried.addFirst(new Endpoint(role.get(1).asText(), (int) role.get(2).asLong()));
                throw new IllegalStateException("it is a replica");
              }
              return Routes.ofGroup(role, node);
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

  private void adopt(Routes found, Endpoint node) {
    lastResponder = node;
    lastError = "";
    if (!found.shards().equals(routes.shards()) || !found.nodes().equals(routes.nodes())) {
      Routes old = routes;
      routes = found;
      onChange.accept(old);
    }
  }
}
