package io.baton.verify.commands;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;

/** What the differential test needs to know of a family of commands. */
@SuppressWarnings("ClassInitializationDeadlock") // One thread runs the test.
interface Family {
  List<Family> ALL =
      List.of(
          new StringFamily(),
          new BitmapFamily(),
          new HyperLogLogFamily(),
          new HashFamily(),
          new ListFamily(),
          new SetFamily(),
          new StreamFamily(),
          new SortedSetFamily(),
          new GeoFamily(),
          new SortFamily(),
          new KeyFamily(),
          new ServerFamily());

  /** The requests to send, in the notation that {@link Requests} describes. */
  List<String> templates();

  /** What the templates' placeholders stand for. Every family may use those of the others. */
  default Map<String, Placeholder> placeholders() {
    return Map.of();
  }

  /** By command, the replies that need not be equal. */
  default Map<String, Likeness> likenesses() {
    return Map.of();
  }

  /** By type, the command that reads the whole value of {@code $key}. */
  default Map<String, String> readers() {
    return Map.of();
  }

  /** By type, the command that reads the deadlines inside {@code $key}, which replicas share. */
  default Map<String, String> deadlineReaders() {
    return Map.of();
  }

  /** One of the maps above, over all families. */
  static <T> Map<String, T> merged(Function<Family, Map<String, T>> part) {
    return ALL.stream()
        .flatMap(family -> part.apply(family).entrySet().stream())
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  /** Draws an argument, with one byte in each character. */
  interface Placeholder {
    /** Elements at and past the limits of the packed forms, and near-misses of an integer. */
    Placeholder ODD_ELEMENT =
        oneOf(
                "",
                "\0\377\r\n",
                "01",
                "-0",
                "9223372036854775807",
                "-9223372036854775808",
                "x".repeat(64),
                "x".repeat(65),
                "long ".repeat(60))
            .orRarely(oneOf("longer than a page ".repeat(1000)));

    String draw(RandomGenerator random);

    /** A family's own keys, and now and then one that all share, which may have any type. */
    static Placeholder keys(String prefix) {
      return oneOf(prefix + 1, prefix + 2, prefix + 3).orRarely(oneOf("a", "b", "c"));
    }

    static Placeholder oneOf(String... choices) {
      return random -> choices[random.nextInt(choices.length)];
    }

    default Placeholder orRarely(Placeholder other) {
      return orSometimes(orSometimes(other));
    }

    /** One draw in four comes from the other. */
    default Placeholder orSometimes(Placeholder other) {
      return random -> (random.nextInt(4) == 0 ? other : this).draw(random);
    }
  }
}
