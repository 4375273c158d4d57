package io.baton.protocol.command;

import io.baton.protocol.resp.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds the command that a request names, in any letter case and without allocating.
 *
 * @param <T> what the table's user keeps for each command
 */
public final class CommandTable<T> {
  /** For whoever needs only a request's declaration. */
  public static final CommandTable<CommandSpec> SPECS = of(CommandSpecs.ALL, spec -> spec);

  private final List<T> values = new ArrayList<>();
  private final @Nullable Row<T>[] buckets;

  private record Row<T>(
      String word, T value, @Nullable CommandTable<T> subcommands, @Nullable Row<T> next) {}

  /** Makes a table of these commands, asking once for each one's value. */
  public static <T> CommandTable<T> of(List<CommandSpec> specs, Function<CommandSpec, T> valueOf) {
    return new CommandTable<>(specs, "", valueOf);
  }

  @SuppressWarnings({"unchecked", "rawtypes"}) // Java has no arrays of a generic type.
  private CommandTable(List<CommandSpec> specs, String prefix, Function<CommandSpec, T> valueOf) {
    buckets = new Row[Integer.highestOneBit(specs.size() * 4)];
    Map<String, List<CommandSpec>> byParent =
        specs.stream().collect(Collectors.groupingBy(CommandSpec::parentName));
    for (CommandSpec spec : specs) {
      String word = spec.name().substring(prefix.length());
      if (word.contains("|")) {
        continue;
      }
      String parent = spec.name() + "|";
      List<CommandSpec> children = byParent.getOrDefault(spec.name(), List.of());
      T value = valueOf.apply(spec);
      values.add(value);
      CommandTable<T> subcommands = null;
      if (!children.isEmpty()) {
        subcommands = new CommandTable<>(children, parent, valueOf);
        values.addAll(subcommands.values);
      }
      int hash = 0;
      for (int i = 0; i < word.length(); i++) {
        hash = mix(hash, word.charAt(i));
      }
      int bucket = hash & (buckets.length - 1);
      buckets[bucket] = new Row<>(word, value, subcommands, buckets[bucket]);
    }
  }

  /** Every command, each followed by its subcommands. */
  public List<T> all() {
    return List.copyOf(values);
  }

  /** The command or, if it has them and the request goes on, the subcommand; null if unknown. */
  public @Nullable T find(Request request) {
    Row<T> row = row(request, 0);
    if (row != null && row.subcommands != null && request.count() > 1) {
      row = row.subcommands.row(request, 1);
    }
    return row == null ? null : row.value;
  }

  /** Whether the request's first word is a command, whatever follows it. */
  public boolean knowsFirstWord(Request request) {
    return row(request, 0) != null;
  }

  private @Nullable Row<T> row(Request request, int argument) {
    byte[] array = request.array();
    int start = request.offset(argument);
    int hash = 0;
    for (int at = start; at < start + request.length(argument); at++) {
      hash = mix(hash, array[at]);
    }
    Row<T> row = buckets[hash & (buckets.length - 1)];
    while (row != null && !request.is(argument, row.word)) {
      row = row.next;
    }
    return row;
  }

  /** Setting bit 5 makes the two cases of a letter hash alike. */
  private static int mix(int hash, int character) {
    return 31 * hash + (character | 0x20);
  }
}
