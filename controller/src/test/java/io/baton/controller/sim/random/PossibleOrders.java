package io.baton.controller.sim.random;

import io.baton.controller.sim.random.Command.Result;
import io.baton.controller.sim.random.Command.Value;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Checks that one key's history is linearizable, by following every order in which its commands
 * could have run one at a time, each between its request and its reply. An order that contradicts a
 * reply is dropped, and the history is wrong if none is left.
 */
final class PossibleOrders {
  private final List<Operation> pending = new ArrayList<>();
  private final Map<Value, Long> lastHeldMillis = new HashMap<>();
  private Set<State> states = new HashSet<>(Set.of(new State(Value.ABSENT, Set.of())));

  /** Where an order has got to: the key's value, and the pending commands that have run. */
  private record State(Value value, Set<Operation> ran) {}

  boolean isEmpty() {
    return states.isEmpty();
  }

  void begin(Operation operation) {
    pending.add(operation);
  }

  /** From now on these commands can no longer run. */
  void end(Predicate<Operation> which, long nowMillis) {
    List<Operation> ended = pending.stream().filter(which).toList();
    if (!ended.isEmpty()) {
      explore(nowMillis);
      ended.forEach(this::retire);
    }
  }

  private void retire(Operation operation) {
    pending.remove(operation);
    Set<State> left = new HashSet<>();
    for (State state : states) {
      Set<Operation> ran = new HashSet<>(state.ran);
      if (ran.remove(operation) || operation.isUnanswered()) {
        left.add(new State(state.value, ran));
      }
    }
    states = left;
  }

  void mayFallBack(long nowMillis, long floorMillis) {
    explore(nowMillis);
    List<Set<Operation>> progress = states.stream().map(State::ran).distinct().toList();
    lastHeldMillis.forEach(
        (value, heldMillis) -> {
          if (heldMillis >= floorMillis) {
            progress.forEach(ran -> states.add(new State(value, ran)));
          }
        });
  }

  /** Adds all that could have happened by now. */
  private void explore(long nowMillis) {
    Queue<State> unexplored = new ArrayDeque<>(states);
    while (!unexplored.isEmpty()) {
      State state = unexplored.remove();
      lastHeldMillis.put(state.value, nowMillis);
      successors(state, nowMillis).stream().filter(states::add).forEach(unexplored::add);
    }
  }

  private List<State> successors(State state, long nowMillis) {
    List<State> next = new ArrayList<>();
    // In its last millisecond a key may be there or not: SET drops it, GET does not.
    if (state.value.deadlineMillis() <= nowMillis) {
      next.add(new State(Value.ABSENT, state.ran));
    }
    for (Operation operation : pending) {
      if (isNextInItsPipeline(operation, state) && !hadExpired(state.value, operation)) {
        Result result = operation.command.apply(operation.key, state.value);
        if (operation.isUnanswered() || result.reply().equals(operation.reply)) {
          Set<Operation> ran = new HashSet<>(state.ran);
          ran.add(operation);
          next.add(new State(result.value(), ran));
        }
      }
    }
    return next;
  }

  private static boolean hadExpired(Value value, Operation operation) {
    return value.deadlineMillis() < operation.sentMillis;
  }

  /** An earlier command that was never answered may have been refused, and so not run at all. */
  private boolean isNextInItsPipeline(Operation operation, State state) {
    boolean earlier = true;
    for (Operation other : pending) {
      earlier &= !other.equals(operation);
      boolean ran = state.ran.contains(other);
      if (other.connection.equals(operation.connection)
          && (earlier ? !ran && !other.isUnanswered() : ran)) {
        return false;
      }
    }
    return true;
  }
}
