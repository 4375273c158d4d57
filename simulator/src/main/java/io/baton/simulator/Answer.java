package io.baton.simulator;

import static java.util.stream.Collectors.joining;

import io.baton.protocol.resp.Reply;
import org.jspecify.annotations.Nullable;

/** What becomes of one request: a reply, or the end of its connection. */
public final class Answer {
  public static final String NIL = "(nil)";
  public static final String CLOSED = "(closed)";

  private final Timeline timeline;
  private @Nullable Reply reply;
  private boolean done;
  private Runnable whenDone = () -> {};

  Answer(Timeline timeline) {
    this.timeline = timeline;
  }

  public boolean isDone() {
    return done;
  }

  public void whenDone(Runnable action) {
    whenDone = action;
  }

  /**
   * Runs the simulation until the answer is there, and gives it in a form such as {@code OK},
   * {@code -ERR syntax error} or {@code [1, (nil)]}.
   */
  public String text() {
    timeline.runUntil("a reply arrives", this::isDone);
    return reply == null ? CLOSED : text(reply);
  }

  /** Runs the simulation until the reply is there, and fails if it is an error. */
  public Reply success() {
    timeline.runUntil("a reply arrives", this::isDone);
    if (reply == null || reply instanceof Reply.Failure) {
      throw new AssertionError("a command failed: " + text());
    }
    return reply;
  }

  void complete(@Nullable Reply reply) {
    this.reply = reply;
    done = true;
    whenDone.run();
  }

  static String text(Reply reply) {
    return switch (reply) {
      case Reply.Failure(String message) -> "-" + message;
      case Reply.Nil _ -> NIL;
      case Reply.Aggregate list ->
          list.elements().stream().map(Answer::text).collect(joining(", ", "[", "]"));
      default -> reply.asText();
    };
  }
}
