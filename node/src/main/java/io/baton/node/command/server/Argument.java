package io.baton.node.command.server;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * A part of a command's syntax line. There, a word in capitals is typed as it stands, brackets hold
 * what is optional, parentheses or angle brackets group, a bar divides choices, and dots repeat
 * their group.
 */
record Argument(String name, Type type, boolean optional, boolean multiple, List<Argument> parts) {
  private static final Pattern SYMBOL = Pattern.compile("[\\[\\]()<>|]|[^\\[\\]()<>|\\s]+");
  private static final Set<String> ENDS_CHOICE = Set.of("]", ")", ">", "|");

  enum Type {
    PURE_TOKEN,
    STRING,
    BLOCK,
    ONEOF
  }

  static List<Argument> parse(String syntax) {
    Deque<String> symbols = new ArrayDeque<>();
    SYMBOL.matcher(syntax).results().map(MatchResult::group).forEach(symbols::add);
    if (symbols.isEmpty()) {
      return List.of();
    }
    Argument all = group(symbols);
    return all.type == Type.BLOCK && !all.optional && !all.multiple ? all.parts : List.of(all);
  }

  /** Reads choices up to the symbol that closes them, and takes that too. */
  private static Argument group(Deque<String> symbols) {
    List<Argument> choices = new ArrayList<>();
    do {
      choices.add(sequence(symbols));
    } while ("|".equals(symbols.poll()));
    return join(Type.ONEOF, choices);
  }

  private static Argument sequence(Deque<String> symbols) {
    List<Argument> parts = new ArrayList<>();
    boolean repeats = false;
    while (!symbols.isEmpty() && !ENDS_CHOICE.contains(symbols.element())) {
      String symbol = symbols.remove();
      switch (symbol) {
        case "..." -> repeats = true;
        case "(", "<" -> parts.add(group(symbols));
        case "[" -> addOptional(parts, group(symbols));
        default -> parts.add(word(symbol));
      }
    }
    Argument sequence = join(Type.BLOCK, parts);
    return repeats ? sequence.with(sequence.optional, true) : sequence;
  }

  /** {@code key value [key value ...]} is one argument, which is required and may repeat. */
  private static void addOptional(List<Argument> parts, Argument added) {
    List<Argument> once =
        added.type == Type.BLOCK ? added.parts : List.of(added.with(false, false));
    List<Argument> before = parts.subList(Math.max(0, parts.size() - once.size()), parts.size());
    boolean continues = added.multiple && before.equals(once);
    if (continues) {
      before.clear();
    }
    parts.add(added.with(!continues, added.multiple));
  }

  private static Argument word(String word) {
    Type type = word.equals(word.toUpperCase(Locale.ROOT)) ? Type.PURE_TOKEN : Type.STRING;
    return new Argument(word, type, false, false, List.of());
  }

  private static Argument join(Type type, List<Argument> parts) {
    Argument first = parts.getFirst();
    return parts.size() == 1 ? first : new Argument(first.name, type, false, false, parts);
  }

  private Argument with(boolean isOptional, boolean isMultiple) {
    return new Argument(name, type, isOptional, isMultiple, parts);
  }
}
