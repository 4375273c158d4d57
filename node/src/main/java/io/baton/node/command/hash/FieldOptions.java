package io.baton.node.command.hash;

import static io.baton.store.Keyspace.NO_DEADLINE;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.command.Options;
import io.baton.node.command.TimeForm;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The options of HGETEX and HSETEX. They come in groups, of which each allows one word. */
final class FieldOptions {
  private static final List<List<String>> OF_GET =
      List.of(List.of("EX", "PX", "EXAT", "PXAT", "PERSIST"));
  private static final List<List<String>> OF_SET =
      List.of(
          List.of("EX", "PX", "EXAT", "PXAT", "KEEPTTL"),
          List.of("NX", "XX"),
          List.of("FNX", "FXX"));

  private final Call call;
  private final Set<String> given = new HashSet<>();
  private @Nullable TimeForm form;
  private int timePosition;

  private FieldOptions(Call call, List<List<String>> groups, int step) {
    this.call = call;
    Options options = Fields.options(call, 2, step);
    while (options.hasNext()) {
      String word = take(options, groups);
      given.add(word);
      for (TimeForm candidate : TimeForm.values()) {
        if (candidate.name().equals(word)) {
          form = candidate;
          timePosition = options.next();
        }
      }
    }
  }

  static FieldOptions ofGet(Call call) {
    return new FieldOptions(call, OF_GET, 1);
  }

  static FieldOptions ofSet(Call call) {
    return new FieldOptions(call, OF_SET, 2);
  }

  boolean has(String word) {
    return given.contains(word);
  }

  /** Only now is the time checked, which Valkey does after it has looked at the key. */
  long deadline() {
    return form == null ? NO_DEADLINE : form.readNonNegative(call, timePosition);
  }

  private String take(Options options, List<List<String>> groups) {
    for (List<String> group : groups) {
      for (String word : group) {
        if (options.take(word)) {
          if (!has(word) && group.stream().anyMatch(this::has)) {
            throw CommandException.syntax();
          }
          return word;
        }
      }
    }
    throw CommandException.syntax();
  }
}
