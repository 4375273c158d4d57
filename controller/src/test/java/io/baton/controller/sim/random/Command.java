package io.baton.controller.sim.random;

import io.baton.simulator.Answer;
import java.util.ArrayList;
import java.util.List;

/** What a client can do to a key, and what one server that is never disturbed would make of it. */
sealed interface Command {
  record Get() implements Command {}

  record Set(Value value) implements Command {}

  record Increment() implements Command {}

  record Append(String token) implements Command {}

  record Delete() implements Command {}

  /** A key's state. No command writes an empty text, so that stands for a missing key. */
  record Value(String text, long deadlineMillis) {
    static final long NEVER = Long.MAX_VALUE;
    static final Value ABSENT = new Value("", NEVER);
  }

  record Result(Value value, String reply) {}

  default List<String> words(Key key) {
    boolean pair = key.kind() == Key.Kind.PAIR;
    return switch (this) {
      case Get _ -> prefixed(pair ? "MGET" : "GET", key.names());
      case Delete _ -> prefixed("DEL", key.names());
      case Increment _ -> List.of("INCR", key.name());
      case Append(String token) -> List.of("APPEND", key.name(), token);
      case Set(Value(String text, long _)) when pair ->
          List.of("MSET", key.name(), text, key.names().getLast(), text);
      case Set(Value(String text, long deadline)) ->
          deadline == Value.NEVER
              ? List.of("SET", key.name(), text)
              : List.of("SET", key.name(), text, "PXAT", Long.toString(deadline));
    };
  }

  default Result apply(Key key, Value before) {
    boolean absent = before.equals(Value.ABSENT);
    return switch (this) {
      case Get _ -> {
        String text = absent ? Answer.NIL : before.text;
        yield new Result(before, key.kind() == Key.Kind.PAIR ? List.of(text, text) + "" : text);
      }
      case Set(Value value) -> new Result(value, "OK");
      case Delete _ -> new Result(Value.ABSENT, Integer.toString(absent ? 0 : key.names().size()));
      case Increment _ -> {
        String sum = Long.toString(absent ? 1 : Long.parseLong(before.text) + 1);
        yield new Result(new Value(sum, before.deadlineMillis), sum);
      }
      case Append(String token) -> {
        String text = before.text + token;
        yield new Result(new Value(text, before.deadlineMillis), Integer.toString(text.length()));
      }
    };
  }

  private static List<String> prefixed(String name, List<String> arguments) {
    List<String> words = new ArrayList<>(arguments);
    words.addFirst(name);
    return words;
  }
}
