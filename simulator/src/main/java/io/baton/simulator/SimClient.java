package io.baton.simulator;

import io.baton.runtime.Link;
import java.util.List;
import java.util.function.Function;

/** An application's connection to one node, over the simulated network. */
public final class SimClient {
  private final Conversation conversation;
  private final Link link;

  SimClient(Timeline timeline, Function<Link.Listener, Link> dialer) {
    conversation = new Conversation(timeline);
    link = dialer.apply(conversation);
  }

  public boolean isOpen() {
    return conversation.isOpen();
  }

  /** Until this is true, no command has left the client. */
  public boolean wasEstablished() {
    return conversation.wasEstablished();
  }

  /** Adds a command to a pipeline, which leaves with the next {@link #send} or {@link #flush}. */
  public Answer queue(String line, Object... arguments) {
    Answer answer = conversation.expect();
    byte[] request = Conversation.request(line, arguments);
    link.write(request, 0, request.length);
    return answer;
  }

  /** Gives a list that grows by the {@link Answer#text} of each message that arrives unasked. */
  public List<String> listen() {
    return conversation.listen();
  }

  public void flush() {
    link.flush();
  }

  /** Stops sending, and goes on reading. */
  public void endOutput() {
    link.endOutput();
  }

  /** Leaves without the replies that it is owed. */
  public void close() {
    link.close();
    conversation.closed("closed by the client");
  }

  public Answer send(String line, Object... arguments) {
    Answer answer = queue(line, arguments);
    flush();
    return answer;
  }

  /** Sends a command and waits for the {@link Answer#text} of its reply. */
  public String call(String line, Object... arguments) {
    return send(line, arguments).text();
  }
}
