package io.baton.proxy.gateway;

import static java.util.Objects.requireNonNull;

import io.baton.net.Access;
import io.baton.net.EventLoop;
import io.baton.protocol.resp.ProtocolException;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.ReplyParser;
import io.baton.protocol.resp.RespWriter;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import io.baton.runtime.Scheduler;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Gets a link to the primary. The node is asked for its role on that very link, so a client that
 * was redirected can never be led back to the node that redirected it, however stale the directory
 * is.
 */
final class PrimarySearch implements Link.Listener {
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

  private final EventLoop loop;
  private final Access access;
  private final KnownNodes knownNodes;
  private final Outcome outcome;
  private final Scheduler.Timer deadline;
  private final Deque<Endpoint> untried = new ArrayDeque<>();
  private final Set<Endpoint> tried = new HashSet<>();
  private ReplyParser parser = new ReplyParser();
  private Scheduler.Timer timer = () -> {};
  private @Nullable Endpoint asked;
  private @Nullable Link link;
  private @Nullable Reply role;
  private String lastError = "no node has answered";
  private long pauseMillis;

  PrimarySearch(
      EventLoop loop, Access access, KnownNodes knownNodes, long limitMillis, Outcome outcome) {
    this.access = access;
    this.loop = loop;
    this.knownNodes = knownNodes;
    this.outcome = outcome;
    this.deadline = loop.schedule(limitMillis, this::giveUp);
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

  @Override
  public void received(byte[] bytes, int offset, int length) {
    parser.feed(bytes, offset, length);
    try {
      if (role == null) {
        role = parser.next();
      }
      Reply last = role == null || access.credentials().isEmpty() ? role : parser.next();
      if (last instanceof Reply.Failure(String refusal)) {
        closed(refusal);
      } else if (role instanceof Reply.Failure(String refusal)) {
        closed(refusal);
      } else if (role != null && last != null) {
        hear(role.asList());
      }
    } catch (ProtocolException
        | IllegalStateException
        | NumberFormatException
        | IndexOutOfBoundsException e) {
      closed("its answer to ROLE makes no sense");
    }
  }

  @Override
  public void closed(String reason) {
    lastError = asked + ": " + reason;
    askNext();
  }

  private void hear(List<Reply> role) {
    if (!role.get(0).asText().equals("master")) {
      Endpoint itsPrimary = endpoint(role.subList(1, role.size()));
      if (itsPrimary.port() > 0) {
        untried.addFirst(itsPrimary);
      }
      closed("it is a replica");
      return;
    }
    List<Endpoint> replicas =
        role.get(2).asList().stream().map(Reply::asList).map(PrimarySearch::endpoint).toList();
    Link found = requireNonNull(link);
    link = null;
    cancel();
    knownNodes.found(requireNonNull(asked), replicas);
    outcome.found(asked, found);
  }

  private static Endpoint endpoint(List<Reply> fields) {
    return new Endpoint(fields.get(0).asText(), (int) fields.get(1).asLong());
  }

  private void askNext() {
    hangUp();
    untried.removeAll(tried);
    asked = untried.pollFirst();
    if (asked == null) {
      // In a switchover, both nodes are replicas for a moment.
      pauseMillis = Math.clamp(2 * pauseMillis, 1, MAX_PAUSE_MILLIS);
      timer = loop.schedule(pauseMillis, this::begin);
      return;
    }
    tried.add(asked);
    parser = new ReplyParser();
    timer = loop.schedule(ANSWER_MILLIS, () -> closed("it did not answer"));
    role = null;
    link = access.dialer(loop).dial(asked, this);
    link.send(ROLE);
    if (!access.credentials().isEmpty()) {
      // The link will be a client's, which must not inherit the gateway's rights.
      link.send(RESET);
    }
  }

  private void giveUp() {
    hangUp();
    outcome.failed(lastError);
  }

  private void hangUp() {
    timer.cancel();
    if (link != null) {
      link.close();
      link = null;
    }
  }
}
