package io.baton.node.config;

import static io.baton.node.config.Syntax.require;

import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The options of SHUTDOWN, which a directive may also give to a signal. */
public enum ShutdownFlag {
  SAVE,
  NOSAVE,
  /** Without waiting for replicas. */
  NOW,
  /** Even if the save fails, or stopping is not safe. */
  FORCE,
  /** Not while the node serves slots. */
  SAFE,
  /** After a replica has taken over. */
  FAILOVER;

  private static final String NONE = "default";

  static Syntax<Set<ShutdownFlag>> syntax() {
    return new Syntax<>(ShutdownFlag::parse, ShutdownFlag::format, true);
  }

  private static Set<ShutdownFlag> parse(List<String> words) {
    Syntax<String> choice =
        Syntax.choice(
            Stream.concat(Stream.of(NONE), Stream.of(values()).map(ShutdownFlag::word))
                .toArray(String[]::new));
    Set<ShutdownFlag> flags = EnumSet.noneOf(ShutdownFlag.class);
    for (String word : words.isEmpty() ? List.of("") : words) {
      if (!choice.parse(List.of(word)).equals(NONE)) {
        flags.add(valueOf(word.toUpperCase(Locale.ROOT)));
      }
    }
    require(
        !flags.containsAll(Set.of(SAVE, NOSAVE)),
        "shutdown options SAVE and NOSAVE can't be used simultaneously");
    return Set.copyOf(flags);
  }

  private static String format(Set<ShutdownFlag> flags) {
    return flags.isEmpty()
        ? NONE
        : flags.stream().sorted().map(ShutdownFlag::word).collect(Collectors.joining(" "));
  }

  private String word() {
    return name().toLowerCase(Locale.ROOT);
  }
}
