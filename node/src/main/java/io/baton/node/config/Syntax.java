package io.baton.node.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * How a value is written. The refusals are worded as Valkey words them, since scripts match on
 * them.
 *
 * @param parser turns a directive's arguments into a value, or throws {@link ConfigException}
 * @param formatter gives the text that CONFIG GET shows
 * @param manyWords whether the value is a series of words, which may also come as one argument
 */
record Syntax<T>(
    Function<List<String>, T> parser, Function<T, String> formatter, boolean manyWords) {

  T parse(List<String> arguments) {
    require(!arguments.isEmpty(), "wrong number of arguments");
    if (manyWords && arguments.size() == 1) {
      List<String> words = ConfigLine.split(arguments.getFirst().getBytes(UTF_8));
      return parser.apply(words.equals(List.of("")) ? List.of() : words);
    }
    return parser.apply(arguments);
  }

  String format(T value) {
    return formatter.apply(value);
  }

  /** This syntax, with each value adjusted as it is read. */
  Syntax<T> map(UnaryOperator<T> adjustment) {
    return new Syntax<>(parser.andThen(adjustment), formatter, manyWords);
  }

  /** This syntax, for a directive whose other values would promise what Baton lacks. */
  Syntax<T> only(T supported, String refusal) {
    return new Syntax<>(
        arguments -> {
          require(parser.apply(arguments).equals(supported), refusal);
          return supported;
        },
        formatter,
        manyWords);
  }

  static <T> Syntax<T> word(Function<String, T> parser, Function<T, String> formatter) {
    return new Syntax<>(
        arguments -> {
          require(arguments.size() == 1, "wrong number of arguments");
          return parser.apply(arguments.getFirst());
        },
        formatter,
        false);
  }

  static Syntax<Boolean> yesOrNo() {
    return word(
        text -> {
          boolean yes = text.equalsIgnoreCase("yes");
          require(yes || text.equalsIgnoreCase("no"), "argument must be 'yes' or 'no'");
          return yes;
        },
        value -> value ? "yes" : "no");
  }

  static Syntax<String> text() {
    return word(text -> text, text -> text);
  }

  static <E extends Enum<E>> Syntax<E> oneOf(E[] choices) {
    return oneOf(
        List.of(choices), choice -> choice.name().toLowerCase(Locale.ROOT).replace('_', '-'));
  }

  static Syntax<String> choice(String... choices) {
    return oneOf(List.of(choices), choice -> choice);
  }

  static <T> Syntax<T> oneOf(List<T> choices, Function<T, String> name) {
    return word(
        text -> {
          for (T choice : choices) {
            if (name.apply(choice).equalsIgnoreCase(text)) {
              return choice;
            }
          }
          throw new ConfigException(
              "argument(s) must be one of the following: "
                  + choices.stream().map(name).collect(Collectors.joining(", ")));
        },
        name);
  }

  static Syntax<Integer> integer(int min, int max) {
    return word(text -> (int) within(parseInteger(text), min, max), String::valueOf);
  }

  static Syntax<Long> count() {
    return atLeast(0);
  }

  static Syntax<Long> atLeast(long min) {
    return between(min, Long.MAX_VALUE);
  }

  static Syntax<Long> between(long min, long max) {
    return word(text -> within(parseInteger(text), min, max), String::valueOf);
  }

  static Syntax<Long> millis(long min) {
    return word(text -> within(parseInteger(text), min, Integer.MAX_VALUE), String::valueOf);
  }

  /** Takes any longer time for 24 days, which sums and multiples cannot overflow. */
  static Syntax<Long> longMillis(long min) {
    return atLeast(min).map(millis -> Math.min(millis, Integer.MAX_VALUE));
  }

  /** For a limit that nothing can reach in the upper half of its range. */
  static Syntax<Integer> unsignedInteger(int min) {
    return word(
        text -> (int) Math.min(within(parseInteger(text), min, 0xffff_ffffL), Integer.MAX_VALUE),
        String::valueOf);
  }

  /** A size, or -1. */
  static Syntax<Long> bytesOrNone() {
    return word(text -> text.equals("-1") ? -1 : parseBytes(text), String::valueOf);
  }

  static Syntax<Long> bytes(long min, long max) {
    return word(text -> within(parseBytes(text), min, max), String::valueOf);
  }

  /** A percentage is kept as its negative. */
  static Syntax<Long> bytesOrPercent() {
    return word(
        text ->
            text.endsWith("%")
                ? -parsePercent(text.substring(0, text.length() - 1))
                : parseBytes(text),
        value -> value < 0 ? -value + "%" : value.toString());
  }

  private static long parsePercent(String digits) {
    long percent = parseInteger(digits);
    require(percent <= 100, "percentage argument must be less or equal to 100");
    return within(percent, 0, 100);
  }

  private static long parseInteger(String text) {
    return parseLong(text, "argument couldn't be parsed into an integer");
  }

  static long parseLong(String text, String refusal) {
    try {
      return Long.parseLong(text);
    } catch (NumberFormatException e) {
      throw new ConfigException(refusal);
    }
  }

  private static long parseBytes(String text) {
    String refusal = "argument must be a memory value";
    int digits = (int) text.chars().takeWhile(Character::isDigit).count();
    long count = parseLong(text.substring(0, digits), refusal);
    long unit =
        switch (text.substring(digits).toLowerCase(Locale.ROOT)) {
          case "", "b" -> 1;
          case "k" -> 1_000;
          case "kb" -> 1 << 10;
          case "m" -> 1_000_000;
          case "mb" -> 1 << 20;
          case "g" -> 1_000_000_000;
          case "gb" -> 1 << 30;
          default -> throw new ConfigException(refusal);
        };
    require(count <= Long.MAX_VALUE / unit, refusal);
    return count * unit;
  }

  private static long within(long value, long min, long max) {
    if (value < min || value > max) {
      throw new ConfigException("argument must be between " + min + " and " + max + " inclusive");
    }
    return value;
  }

  static void require(boolean condition, String refusal) {
    if (!condition) {
      throw new ConfigException(refusal);
    }
  }
}
