package io.baton.protocol.command;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.protocol.resp.Request;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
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

  /** The table that this one renames, if it does. */
  private final @Nullable CommandTable<T> declared;

  private record Row<T>(
      String word,
      @Nullable String declaredName,
      long tail,
      T value,
      @Nullable CommandTable<T> subcommands,
      @Nullable Row<T> next) {}

  /** Makes a table of these commands, asking once for each one's value. */
  public static <T> CommandTable<T> of(List<CommandSpec> specs, Function<CommandSpec, T> valueOf) {
    return new CommandTable<>(specs, "", valueOf);
  }

  /**
   * The same commands and values, under other names.
   *
   * @param newNames by declared name; a command whose new name is empty is not found at all
   */
  public CommandTable<T> renamed(Map<String, String> newNames) {
    return newNames.isEmpty() ? this : new CommandTable<>(this, newNames);
  }

  private CommandTable(CommandTable<T> declared, Map<String, String> newNames) {
    this.declared = declared;
    values.addAll(declared.values);
    buckets = declared.buckets.clone();
    Arrays.fill(buckets, null);
    for (Row<T> first : declared.buckets) {
      for (Row<T> row = first; row != null; row = row.next) {
        String word = newNames.getOrDefault(row.word, row.word);
        if (!word.isEmpty()) {
          add(
              word.getBytes(UTF_8),
              word.equals(row.word) ? null : row.word.toUpperCase(Locale.ROOT),
              row.value,
              row.subcommands);
        }
      }
    }
  }

  @SuppressWarnings({"unchecked", "rawtypes"}) // Java has no arrays of a generic type.
  private CommandTable(List<CommandSpec> specs, String prefix, Function<CommandSpec, T> valueOf) {
    declared = null;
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
      add(word.getBytes(UTF_8), null, value, subcommands);
    }
  }

  private void add(
      byte[] word, @Nullable String declaredName, T value, @Nullable CommandTable<T> subcommands) {
    long tail = tailOf(word, 0, word.length);
    int bucket = bucketOf(tail);
    buckets[bucket] =
        new Row<>(
            new String(word, ISO_8859_1), declaredName, tail, value, subcommands, buckets[bucket]);
  }

  /** Every command, each followed by its subcommands. */
  public List<T> all() {
    return List.copyOf(values);
  }

  /** The command or, if it has them and the request goes on, the subcommand; null if unknown. */
  public @Nullable T find(Request request) {
    Row<T> row = row(request, 0);
    if (row != null && row.declaredName != null) {
      request.standFor(row.declaredName);
    }
    if (row != null && row.subcommands != null && request.count() > 1) {
      row = row.subcommands.row(request, 1);
    }
    return row == null ? null : row.value;
  }

  /**
   * The same, for a write in a stream or a file. Baton puts the declared name there, and Valkey the
   * one that its client used.
   */
  public @Nullable T findReplayed(Request request) {
    T value = declared == null ? null : declared.find(request);
    return value == null ? find(request) : value;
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
          && (length <= Long.BYTES || request.spells(argument, row.word))) {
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
