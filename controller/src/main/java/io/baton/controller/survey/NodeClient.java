package io.baton.controller.survey;

import static java.util.concurrent.CompletableFuture.failedFuture;

import io.baton.protocol.peer.GroupStatus;
import io.baton.protocol.peer.InfoFields;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.RespWriter;
import io.baton.remote.ConnectionPool;
import io.baton.remote.topology.NodeRef;
import io.baton.remote.topology.TopologyView;
import io.baton.runtime.Dialer;
import io.baton.runtime.Endpoint;
import io.baton.runtime.FaultPoint;
import io.baton.runtime.FaultPoints;
import io.baton.runtime.Scheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/**
 * Sends commands to nodes. No reply, an error or a malformed reply is a {@link RetryableException}.
 */
public final class NodeClient {
  private static final long REPLY_MILLIS = 5000;

  /** The fault point before a command leaves, with its first two words. */
  public record Sending(String command) implements FaultPoint {}

  private final ConnectionPool connections;
  private final Logger log;
  private final FaultPoints faultPoints;

  /** The node that last described the cluster, and so is asked first. */
  private @Nullable NodeRef lastResponder;

  NodeClient(Dialer dialer, Scheduler scheduler, Logger log, FaultPoints faultPoints) {
    this.log = log;
    this.faultPoints = faultPoints;
    this.connections = new ConnectionPool(dialer, scheduler, REPLY_MILLIS);
  }

  /** For a caller that expects some errors. */
  public CompletableFuture<Reply> send(Endpoint node, String... command) {
    String name = name(command);
    log.debug("Sending {} to {}", name, node);
    faultPoints.reached(new Sending(name));
    var reply = new CompletableFuture<Reply>();
    connections.call(
        node,
        RespWriter.encode(command),
        reply::complete,
        failure -> reply.completeExceptionally(RetryableException.unanswered(failure)));
    return reply;
  }

  public CompletableFuture<Reply> call(Endpoint node, String... command) {
    return ask(node, reply -> reply, command);
  }

  /** Sends a command and reads its reply. */
  public <T> CompletableFuture<T> ask(Endpoint node, Function<Reply, T> reader, String... command) {
    String name = name(command);
    return send(node, command)
        .thenApply(
            reply -> {
              if (reply instanceof Reply.Failure error) {
                throw RetryableException.refused(node, name, error);
              }
              try {
                return reader.apply(reply);
              } catch (RuntimeException e) {
                throw new RetryableException(node + " gave an unexpected reply to " + name);
              }
            });
  }

  private static String name(String... command) {
    return String.join(" ", List.of(command).subList(0, Math.min(2, command.length)));
  }

  public CompletableFuture<GroupStatus> groupStatus(NodeRef node) {
    return ask(node.address(), reply -> GroupStatus.of(reply).orElseThrow(), "GROUP", "STATUS");
  }

  /** The fields of INFO or CLUSTER INFO. */
  public CompletableFuture<InfoFields> info(Endpoint node, String... command) {
    return ask(node, reply -> InfoFields.parse(reply.asText()), command);
  }

  /** Fails while one of these nodes {@link InfoFields#isStarting}. A silent one is passed over. */
  public CompletableFuture<?> requireStarted(List<NodeRef> nodes) {
    return ControllerSession.forEach(
        nodes,
        node ->
            RetryableException.tolerate(info(node.address(), "INFO", "server"))
                .thenApply(
                    info -> {
                      if (info.isPresent() && info.get().isStarting()) {
                        throw new RetryableException(info.get().describeUnready(node));
                      }
                      return true;
                    }));
  }

  /** The cluster as whoever is at this address sees it. */
  public CompletableFuture<TopologyView> viewAt(Endpoint node) {
    return ask(node, TopologyView::shardIds, "CLUSTER", "SHARDS")
        .thenCompose(
            ids ->
                ask(
                    node,
                    lines -> TopologyView.parse(lines.asText(), ids, node),
                    "CLUSTER",
                    "NODES"));
  }

  /** The cluster as this node sees it. It fails if another node now has its address. */
  public CompletableFuture<TopologyView> view(NodeRef node) {
    return viewAt(node.address())
        .thenApply(
            view -> {
              requireIdentity(node, view.myself().id());
              return view.withNamesOf(List.of(node));
            });
  }

  static void requireIdentity(NodeRef expected, String id) {
    RetryableException.unless(id.equals(expected.id()), "another node now answers at " + expected);
  }

  /**
   * The view of the first of these nodes that answers and still belongs to a cluster. It keeps
   * their names.
   */
  public CompletableFuture<TopologyView> anyView(List<NodeRef> known) {
    List<NodeRef> order = new ArrayList<>(known);
    if (lastResponder != null && order.remove(lastResponder)) {
      order.addFirst(lastResponder);
    }
    CompletableFuture<TopologyView> found =
        failedFuture(new RetryableException("no node is known"));
    for (NodeRef node : order) {
      found =
          RetryableException.recover(
              found, _ -> view(node).thenApply(view -> accept(node, view.withNamesOf(known))));
    }
    return RetryableException.recover(
        found,
        last ->
            failedFuture(
                new RetryableException(
                    "no node of the cluster answers; for one, " + last.reason())));
  }

  private TopologyView accept(NodeRef node, TopologyView view) {
    RetryableException.unless(!view.served().isEmpty(), node + " has left the cluster");
    lastResponder = node;
    return view;
  }

  void close() {
    connections.close();
  }
}
