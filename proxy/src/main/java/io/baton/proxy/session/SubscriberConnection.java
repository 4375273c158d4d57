package io.baton.proxy.session;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.baton.protocol.peer.Capability;
import io.baton.protocol.resp.ProtocolException;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.ReplyParser;
import io.baton.protocol.resp.RespWriter;
import io.baton.proxy.backend.Backend;
import io.baton.proxy.backend.ConnectionProfile;
import io.baton.proxy.backend.Frames;
import io.baton.proxy.backend.Queries;
import io.baton.remote.Connection;
import io.baton.remote.ConnectionFailure;
import io.baton.remote.Exchange;
import io.baton.runtime.Endpoint;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** One subscriber's RESP3 connection to one node. */
final class SubscriberConnection implements Connection.Listener {
  /** A subscription is answered by a push or an error, so this reply marks the answer's end. */
  private static final byte[] MARK = RespWriter.encode("HELLO");

  /** Hears what the node sends unasked. */
  interface Listener {
    void message(SubscriberConnection source, Topic topic, List<Reply> push);

    /** The node has ended a subscription by itself, as when its slot moves. */
    void unsubscribed(SubscriberConnection source, Topic topic);

    void lost(SubscriberConnection source);
  }

  private final SubscriberConnection.Listener listener;
  private final Connection connection;
  private final ReplyParser pushes = new ReplyParser();

  /** The number of unanswered requests to unsubscribe from each topic. */
  private final Map<Topic, Integer> leaving = new HashMap<>();

  private final Deque<Marked> unanswered = new ArrayDeque<>();
  private final ConnectionProfile profile;

  SubscriberConnection(
      Backend backend,
      Endpoint node,
      ConnectionProfile profile,
      SubscriberConnection.Listener listener) {
    this.listener = listener;
    this.profile = profile;
    this.connection =
        backend.connect(node, profile.withResp3(true).withDatabase(0).handshake(), this);
  }

  Endpoint node() {
    return connection.node();
  }

  ConnectionProfile profile() {
    return profile;
  }

  /** {@code onAnswer} is given the error, if there is one. */
  void subscribe(Topic topic, Consumer<Optional<Reply.Failure>> onAnswer) {
    connection.send(new Marked(topic.request("subscribe"), onAnswer));
  }

  /** Completes once the node has answered, or the link has broken. */
  CompletableFuture<?> unsubscribe(Topic topic) {
    var answered = new CompletableFuture<Topic>();
    leaving.merge(topic, 1, Integer::sum);
    connection.send(
        new Marked(
            topic.request("unsubscribe"),
            _ -> {
              leaving.computeIfPresent(topic, (_, count) -> count == 1 ? null : count - 1);
              answered.complete(topic);
            }));
    return answered;
  }

  /** Runs an action once all that the node has sent so far is here, unless the link breaks. */
  void whenCaughtUp(Runnable action) {
    connection.call(MARK, _ -> action.run(), _ -> {});
  }

  /** Every failure arrives as an error reply. */
  CompletableFuture<Reply> ask(String... command) {
    return Queries.ask(connection, RespWriter.encode(command));
  }

  /** Whether the node knows that it serves a proxy. */
  boolean isRelay() {
    return connection.has(Capability.RELAY);
  }

  void timePassed(long millis, long limitMillis) {
    connection.timePassed(millis, limitMillis);
  }

  void close() {
    connection.close();
  }

  @Override
  public void pushed(byte[] bytes, int offset, int length) {
    pushes.feed(bytes, offset, length);
    try {
      if (pushes.next() instanceof Reply.Aggregate push) {
        dispatch(push.elements());
      }
    } catch (ProtocolException e) {
      connection.abort(String.valueOf(e.getMessage()));
    }
  }

  @Override
  public void failed(ConnectionFailure failure) {
    listener.lost(this);
  }

  private void dispatch(List<Reply> push) {
    String word = push.getFirst().asText();
    if (push.get(1) instanceof Reply.Bulk name) {
      String text = new String(name.bytes(), ISO_8859_1);
      if (word.endsWith("message")) {
        var topic = new Topic(word.replace("message", ""), text);
        // It may be old, and would pass for one of a later subscription.
        if (!leaving.containsKey(topic)) {
          listener.message(this, topic, push);
        }
      } else if (word.matches("[ps]?subscribe")) {
        // A message may come before the mark does.
        unanswered.element().answer();
      } else if (word.equals("sunsubscribe") && !leaving.containsKey(new Topic("s", text))) {
        listener.unsubscribed(this, new Topic("s", text));
      }
    }
  }

  /** A command followed by the mark. */
  private final class Marked implements Exchange {
    private final byte[] command;
    private final Consumer<Optional<Reply.Failure>> onAnswer;
    private Optional<Reply.Failure> error = Optional.empty();
    private boolean answered;

    Marked(byte[] command, Consumer<Optional<Reply.Failure>> onAnswer) {
      this.command = command;
      this.onAnswer = onAnswer;
      unanswered.add(this);
    }

    void answer() {
      if (!answered) {
        answered = true;
        onAnswer.accept(error);
      }
    }

    @Override
    public byte[] request() {
      return ByteBuffer.allocate(command.length + MARK.length).put(command).put(MARK).array();
    }

    @Override
    public boolean replied(byte[] bytes, int offset, int length) {
      if (Frames.parse(bytes, offset, length) instanceof Reply.Failure failure) {
        error = Optional.of(failure);
        return false;
      }
      unanswered.remove();
      answer();
      return true;
    }

    @Override
    public void failed(ConnectionFailure failure) {
      error = Optional.of(Queries.errorFor(failure));
      answer();
    }
  }
}
