package io.baton.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.protocol.Words;
import io.baton.protocol.resp.ProtocolException;
import io.baton.protocol.resp.Reply;
import io.baton.protocol.resp.ReplyParser;
import io.baton.protocol.resp.RespWriter;
import io.baton.runtime.Link;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Pairs the replies on one connection with its requests. */
public final class Conversation implements Link.Listener {
  private final Timeline timeline;
  private final ReplyParser parser = new ReplyParser();
  private final Queue<Answer> owed = new ArrayDeque<>();
  private @Nullable List<String> messages;
  private boolean open = true;
  private boolean established;

  Conversation(Timeline timeline) {
    this.timeline = timeline;
  }

  /** A command as it would be typed, and further arguments that are taken as they are. */
  public static byte[] request(String line, Object... arguments) {
    byte[] typed = line.getBytes(UTF_8);
    List<byte[]> words = new ArrayList<>(Words.split(typed, 0, typed.length));
    for (Object argument : arguments) {
      words.add(argument.toString().getBytes(UTF_8));
    }
    return RespWriter.encode(words);
  }

  boolean isOpen() {
    return open;
  }

  boolean wasEstablished() {
    return established;
  }

  @Override
  public void connected() {
    established = true;
  }

  /** From now on, pushes and whatever else nobody waits for go to this list. */
  List<String> listen() {
    messages = new ArrayList<>();
    return messages;
  }

  Answer expect() {
    if (!open) {
      throw new IllegalStateException("the connection is closed");
    }
    var answer = new Answer(timeline);
    owed.add(answer);
    return answer;
  }

  @Override
  public void received(byte[] bytes, int offset, int length) {
    parser.feed(bytes, offset, length);
    try {
      for (Reply reply = parser.next(); reply != null; reply = parser.next()) {
        if (messages != null && (owed.isEmpty() || isMessage(reply))) {
          messages.add(Answer.text(reply));
        } else if (owed.isEmpty()) {
          throw new AssertionError("a node sent a reply that nobody asked for: " + reply);
        } else {
          owed.remove().complete(reply);
        }
      }
    } catch (ProtocolException e) {
      throw new AssertionError("a node's reply is not RESP", e);
    }
  }

  @Override
  public void closed(String reason) {
    open = false;
    while (!owed.isEmpty()) {
      owed.remove().complete(null);
    }
  }

  /** The receipt for a subscription is a push too, but answers a request. */
  private static boolean isMessage(Reply reply) {
    return reply instanceof Reply.Aggregate(char type, List<Reply> elements)
        && type == '>'
        && !elements.getFirst().asText().endsWith("subscribe");
  }
}
