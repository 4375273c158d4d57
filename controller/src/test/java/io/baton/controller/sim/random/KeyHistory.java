package io.baton.controller.sim.random;

import static java.util.stream.Collectors.joining;

import io.baton.simulator.SimClient;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** All that happened to one key, in order. */
final class KeyHistory {
  private static final int SHOWN_EVENTS = 12;

  private final List<Event> events = new ArrayList<>();

  sealed interface Event {}

  record Sent(Operation operation) implements Event {}

  record Ended(Operation operation) implements Event {}

  /** The connection's node crashed: what it has not run by now, it never will. */
  record Orphaned(SimClient connection, long atMillis) implements Event {}

  /** A crash that may take the key back to any value that it has had since the floor. */
  record Loss(long atMillis, long floorMillis) implements Event {}

  void add(Event event) {
    events.add(event);
  }

  /**
   * The last operation must be a read, which shows what is left of the writes.
   *
   * @param durable whether a loss may take only what no writer was told of
   */
  void check(Verdict verdict, boolean durable) {
    int unexplained = firstUnexplained(_ -> true, /* withLosses= */ true);
    if (unexplained < 0 && !durable) {
      return;
    }
    Event last = events.getLast();
    int write = firstUnexplained(op -> !op.isRead() || last.equals(new Ended(op)), !durable);
    if (write >= 0) {
      verdict.violated(Invariant.NO_WRITE_IS_LOST_OR_DOUBLED, describeUpTo(write));
    } else if (unexplained >= 0) {
      verdict.violated(Invariant.READS_ARE_LINEARIZABLE, describeUpTo(unexplained));
    }
  }

  private int firstUnexplained(Predicate<Operation> chosen, boolean withLosses) {
    var orders = new PossibleOrders();
    for (int i = 0; i < events.size(); i++) {
      switch (events.get(i)) {
        case Sent(Operation op) when op.matters() && chosen.test(op) -> orders.begin(op);
        case Sent _ -> {}
        case Ended(Operation op) -> orders.end(op::equals, op.endedMillis);
        case Orphaned(SimClient connection, long at) ->
            orders.end(op -> op.connection.equals(connection) && op.isUnanswered(), at);
        case Loss(long at, long floor) when withLosses -> orders.mayFallBack(at, floor);
        case Loss _ -> {}
      }
      if (orders.isEmpty()) {
        return i;
      }
    }
    return -1;
  }

  private String describeUpTo(int index) {
    List<String> lines = new ArrayList<>();
    for (Event event : events.subList(0, index + 1)) {
      if (event instanceof Ended(Operation op) && op.matters()) {
        lines.add(op.toString());
      } else if (event instanceof Loss) {
        lines.add(event.toString());
      }
    }
    return lines.stream()
        .skip(Math.max(0, lines.size() - SHOWN_EVENTS))
        .collect(
            joining("\n  ", "no order of commands explains the last of these replies\n  ", ""));
  }
}
