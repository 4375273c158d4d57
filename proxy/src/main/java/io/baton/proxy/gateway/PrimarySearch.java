package io.baton.proxy.gateway;

import io.baton.protocol.peer.Credentials;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.RespWriter;
import io.baton.proxy.backend.ProxyEnvironment;
import io.baton.remote.Connection;
import io.baton.remote.Handshake;
import io.baton.remote.topology.ReplicationRole;
import io.baton.runtime.Dialer;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import io.baton.runtime.Scheduler;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Gets a link to the primary. The node is asked for its role on that very link, so a client that
 * was redirected can never be led back to the node that redirected it, however stale the list of
 * known nodes is.
 */
final class PrimarySearch {
  private static final byte[] ROLE = RespWriter.encode("ROLE");
  private static final byte[] RESET = RespWriter.encode("RESET");
  private static final long ANSWER_MILLIS = 1000;
  private static final long MAX_PAUSE_MILLIS = 100;

  /** Hears how a search ends. */
  interface Outcome {
    /** The link must be handed over or closed. */
    void found(Endpoint primary, Link link);

    void failed(String cause);
  }

  private final Scheduler scheduler;
  private final Dialer dialer;
  private final Credentials credentials;
  private final KnownNodes knownNodes;
  private final Outcome outcome;
  private final Scheduler.Timer deadline;
  private final Deque<Endpoint> untried = new ArrayDeque<>();
  private final Set<Endpoint> tried = new HashSet<>();

  private Scheduler.Timer timer = () -> {};
  private @Nullable Connection connection;
  private final Map<Endpoint, String> reasons = new HashMap<>();

  /** The node that a replica last named as its primary, or else the likeliest one. */
  private @Nullable Endpoint expected;

  private long pauseMillis;

  PrimarySearch(
      ProxyEnvironment environment,
      Credentials credentials,
      KnownNodes knownNodes,
      long limitMillis,
      Outcome outcome) {
    this.scheduler = environment.scheduler();
    this.dialer = credentials.presentedBy(environment.dialer());
    this.credentials = credentials;
    this.knownNodes = knownNodes;
    this.outcome = outcome;
    this.deadline = scheduler.schedule(limitMillis, this::giveUp);
  }

  /** Asks every node in turn, and again until its time is up. */
  void begin() {
    tried.clear();
    untried.addAll(knownNodes.candidates());
    askNext();
  }

  void cancel() {
    deadline.cancel();
    hangUp();
  }

  private void askNext() {
    hangUp();
    untried.removeAll(tried);
    Endpoint node = untried.pollFirst();
    if (node == null) {
      // In a switchover, both nodes are replicas for a moment.
      pauseMillis = Math.clamp(2 * pauseMillis, 1, MAX_PAUSE_MILLIS);
      timer = scheduler.schedule(pauseMillis, this::begin);
      return;
    }
    tried.add(node);
    expected = expected == null ? node : expected;
    var asked = new Connection(dialer, scheduler, node, Handshake.NONE, Connection.Listener.NONE);
    connection = asked;
    timer = scheduler.schedule(ANSWER_MILLIS, () -> skip(node, "it did not answer"));
    if (credentials.isEmpty()) {
      require(asked, ROLE, role -> decide(asked, role));
    } else {
      // The link will be a client's, which must not inherit the gateway's rights.
      var role = new CompletableFuture<Reply>();
      require(asked, ROLE, role::complete);
      require(asked, RESET, _ -> decide(asked, role.resultNow()));
    }
  }

  private void require(Connection asked, byte[] request, Consumer<Reply> onSuccess) {
    asked.call(
        request,
        reply -> {
          if (reply instanceof Reply.Failure(String error)) {
            skip(asked.node(), error);
          } else {
            onSuccess.accept(reply);
          }
        },
        failure -> {
          // Both of a node's requests fail together, and it is skipped only once.
          if (asked.equals(connection)) {
            skip(asked.node(), failure.reason());
          }
        });
  }

  private void decide(Connection asked, Reply reply) {
    ReplicationRole role;
    try {
      role = ReplicationRole.parse(reply);
    } catch (IllegalArgumentException e) {
      skip(asked.node(), String.valueOf(e.getMessage()));
      return;
    }
    switch (role) {
      case ReplicationRole.Replica(Endpoint primary) -> {
        if (primary.port() > 0) {
          untried.addFirst(primary);
          expected = primary;
        }
        skip(asked.node(), "it is a replica");
      }
      case ReplicationRole.Primary(List<Endpoint> replicas) -> {
        Link link = asked.detach();
        connection = null;
        cancel();
        knownNodes.found(asked.node(), replicas);
        outcome.found(asked.node(), link);
      }
    }
  }

  private void skip(Endpoint node, String reason) {
    reasons.put(node, reason);
    askNext();
  }

  private void giveUp() {
    hangUp();
    outcome.failed(expected + ": " + reasons.getOrDefault(expected, "it did not answer"));
  }

  private void hangUp() {
    timer.cancel();
    if (connection != null) {
      connection.close();
      connection = null;
    }
  }
}
