package io.baton.controller.sim.random;

import io.baton.node.sim.SimNode;
import io.baton.simulator.Answer;
import io.baton.simulator.SimClient;
import java.util.stream.Collectors;

/** One command sent once, and what its client was told. Times are Unix milliseconds. */
final class Operation {
  private static final int MAX_SHOWN = 48;

  final Key key;
  final Command command;
  final SimNode node;
  final SimClient connection;
  final long sentMillis;
  long endedMillis;
  String reply = Answer.CLOSED;

  Operation(Key key, Command command, SimNode node, SimClient connection, long sentMillis) {
    this.key = key;
    this.command = command;
    this.node = node;
    this.connection = connection;
    this.sentMillis = sentMillis;
  }

  /** It had no effect. */
  boolean wasRefused() {
    return reply.startsWith("-");
  }

  boolean wasRedirected() {
    return reply.startsWith("-MOVED") || reply.startsWith("-REDIRECT");
  }

  /** It may have had its effect, or not. */
  boolean isUnanswered() {
    return reply.equals(Answer.CLOSED);
  }

  /** Whether it showed a value or may have changed one. */
  boolean matters() {
    return isUnanswered() ? !isRead() && connection.wasEstablished() : !wasRefused();
  }

  boolean isRead() {
    return command instanceof Command.Get;
  }

  @Override
  public String toString() {
    String request =
        command.words(key).stream().map(Operation::brief).collect(Collectors.joining(" "));
    // The clock starts at a round number, so these match the times in the trace.
    return "%d..%d ms on %s: %s -> %s"
        .formatted(sentMillis % 1_000_000, endedMillis % 1_000_000, node, request, brief(reply));
  }

  private static String brief(String text) {
    return text.length() <= MAX_SHOWN || text.startsWith("-")
        ? text
        : "(" + text.length() + " bytes)..." + text.substring(text.length() - MAX_SHOWN);
  }
}
