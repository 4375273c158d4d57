package io.baton.protocol.command;

import static java.nio.charset.StandardCharsets.US_ASCII;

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
      String word,
      long tail,
      T value,
      @Nullable CommandTable<T> subcommands,
      @Nullable Row<T> next) {}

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
      long tail = tailOf(word.getBytes(US_ASCII), 0, word.length());
      int bucket = bucketOf(tail);
      buckets[bucket] = new Row<>(word, tail, value, subcommands, buckets[bucket]);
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
    int length = request.length(argument);
    long tail = tailOf(request.array(), request.offset(argument), length);
    for (Row<T> row = buckets[bucketOf(tail)]; row != null; row = row.next) {
      if (row.tail == tail
          && row.word.length() == length
          && (length <= Long.BYTES || request.is(argument, row.word))) {
        return row;
      }
    }
    return null;
  }

  /** The last eight bytes of a word in lower case. Most names are no longer than that. */
  private static long tailOf(byte[] bytes, int offset, int length) {
    long tail = 0;
    for (int at = offset + Math.max(0, length - Long.BYTES); at < offset + length; at++) {
      int letter = bytes[at] & 0xff;
      tail = tail << Byte.SIZE | (letter >= 'A' && letter <= 'Z' ? letter | 0x20 : letter);
    }
    return tail;
  }

  private int bucketOf(long tail) {
    return (int) ((tail * 0x9e3779b97f4a7c15L) >>> 48) & (buckets.length - 1);
  }
}
