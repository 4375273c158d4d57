package io.baton.proxy.session;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.baton.protocol.resp.ProtocolException;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.ReplyParser;
import io.baton.protocol.resp.RespWriter;
import io.baton.proxy.backend.Backend;
import io.baton.proxy.backend.ConnectionProfile;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** One subscriber's connection to one node. */
final class SubscriberConnection implements Link.Listener {
  /** It marks the end of a request's answer, which is otherwise an error or a push. */
  private static final byte[] MARK = RespWriter.encode("HELLO");

  /** Hears what the node sends unasked. */
  interface Listener {
    void message(SubscriberConnection feed, Topic topic, List<Reply> push);

    /** The node has ended a subscription by itself. */
    void dismissed(SubscriberConnection feed, Topic topic);

    void broke(SubscriberConnection feed);
  }

  private final Endpoint node;
  private final Listener listener;
  private final Link link;
  private final ReplyParser parser = new ReplyParser();
  private final ArrayDeque<Consumer<String>> verdicts = new ArrayDeque<>();
  private final Map<Topic, Integer> leaving = new HashMap<>();
  private final List<byte[]> unsent = new ArrayList<>();
  private int setUpRepliesOwed;
  private String error = "";
  private long silentMillis;
  private boolean closed;

  SubscriberConnection(
      Backend backend, Endpoint node, ConnectionProfile profile, Listener listener) {
    this.node = node;
    this.listener = listener;
    this.link = backend.dialer().dial(node, this);
    List<byte[]> setUp = profile.withResp3(true).setUp();
    setUp.forEach(link::send);
    setUpRepliesOwed = setUp.size();
  }

  Endpoint node() {
    return node;
  }

  /** The verdict is an error, or empty. */
  void subscribe(Topic topic, Consumer<String> verdict) {
    request(topic.request("subscribe"), verdict);
  }

  void unsubscribe(Topic topic) {
    leaving.merge(topic, 1, Integer::sum);
    request(
        topic.request("unsubscribe"),
        _ -> leaving.computeIfPresent(topic, (_, count) -> count == 1 ? null : count - 1));
  }

  void timePassed(long millis, long limitMillis) {
    silentMillis = verdicts.isEmpty() ? 0 : silentMillis + millis;
    if (silentMillis > limitMillis) {
      closed("it did not answer for " + limitMillis + " ms");
    }
  }

  void close() {
    closed = true;
    link.close();
  }

  @Override
  public void received(byte[] bytes, int offset, int length) {
    silentMillis = 0;
    parser.feed(bytes, offset, length);
    try {
      for (Reply reply = parser.next(); reply != null && !closed; reply = parser.next()) {
        hear(reply);
      }
    } catch (ProtocolException e) {
      closed(String.valueOf(e.getMessage()));
    }
  }

  @Override
  public void closed(String reason) {
    end("CLUSTERDOWN The proxy cannot reach " + node + ": " + reason);
  }

  private void end(String cause) {
    close();
    listener.broke(this);
    List.copyOf(verdicts).forEach(verdict -> verdict.accept(cause));
    verdicts.clear();
  }

  private void request(byte[] command, Consumer<String> verdict) {
    verdicts.add(verdict);
    unsent.add(command);
    unsent.add(MARK);
    sendIfReady();
  }

  private void sendIfReady() {
    if (setUpRepliesOwed == 0) {
      unsent.forEach(request -> link.write(request, 0, request.length));
      unsent.clear();
      link.flush();
    }
  }

  private void hear(Reply reply) {
    if (reply instanceof Reply.Aggregate(char type, List<Reply> push) && type == '>') {
      hearPush(push);
    } else if (reply instanceof Reply.Failure(String refusal)) {
      error = refusal;
      if (setUpRepliesOwed > 0) {
        end(refusal);
      }
    } else if (setUpRepliesOwed > 0) {
      setUpRepliesOwed--;
      sendIfReady();
    } else {
      String verdict = error;
      error = "";
      verdicts.remove().accept(verdict);
    }
  }

  private void hearPush(List<Reply> push) {
    String word = push.getFirst().asText();
    if (push.get(1) instanceof Reply.Bulk name) {
      String text = new String(name.bytes(), ISO_8859_1);
      if (word.endsWith("message")) {
        listener.message(this, new Topic(word.replace("message", ""), text), push);
      } else if (word.equals("sunsubscribe") && !leaving.containsKey(new Topic("s", text))) {
        listener.dismissed(this, new Topic("s", text));
      }
    }
  }
}
