package io.baton.node.config;

import static io.baton.node.config.Syntax.require;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The value of client-output-buffer-limit: how far each class of client may fall behind. */
public record OutputLimits(Map<ClientClass, Limit> byClass) {
  private static final int WORDS_PER_CLASS = 4;

  static final OutputLimits DEFAULT =
      syntax().parse(List.of("normal 0 0 0 replica 256mb 64mb 60 pubsub 32mb 8mb 60"));

  public enum ClientClass {
    NORMAL,
    REPLICA,
    PUBSUB
  }

  /** A client may never reach the hard limit, nor stay at the soft one for longer. 0 is none. */
  public record Limit(long hardBytes, long softBytes, long softSeconds) {}

  public Limit of(ClientClass clientClass) {
    return requireNonNull(byClass.get(clientClass));
  }

  /** These limits, and the earlier ones for the classes that these leave out. */
  OutputLimits over(OutputLimits earlier) {
    var merged = new EnumMap<>(earlier.byClass);
    merged.putAll(byClass);
    return new OutputLimits(merged);
  }

  static Syntax<OutputLimits> syntax() {
    return new Syntax<>(OutputLimits::parse, OutputLimits::text, true);
  }

  private static OutputLimits parse(List<String> words) {
    require(
        words.size() % WORDS_PER_CLASS == 0,
        "Wrong number of arguments in buffer limit configuration.");
    var limits = new EnumMap<ClientClass, Limit>(ClientClass.class);
    for (int i = 0; i < words.size(); i += WORDS_PER_CLASS) {
      limits.put(parseClass(words.get(i)), parseLimit(words.subList(i + 1, i + WORDS_PER_CLASS)));
    }
    return new OutputLimits(limits);
  }

  private static ClientClass parseClass(String word) {
    return switch (word.toLowerCase(Locale.ROOT)) {
      case "normal" -> ClientClass.NORMAL;
      case "replica", "slave" -> ClientClass.REPLICA;
      case "pubsub" -> ClientClass.PUBSUB;
      default ->
          throw new ConfigException(
              "Invalid client class specified in buffer limit configuration.");
    };
  }

  private static Limit parseLimit(List<String> words) {
    Syntax<Long> bytes = Syntax.bytes(0, Long.MAX_VALUE);
    try {
      return new Limit(
          bytes.parse(words.subList(0, 1)),
          bytes.parse(words.subList(1, 2)),
          Syntax.count().parse(words.subList(2, 3)));
    } catch (ConfigException e) {
      throw new ConfigException(
          "Error in hard, soft or soft_seconds setting in buffer limit configuration.");
    }
  }

  private String text() {
    return byClass.keySet().stream().map(this::text).collect(joining(" "));
  }

  private String text(ClientClass clientClass) {
    Limit limit = of(clientClass);
    return "%s %s %s %s"
        .formatted(
            clientClass == ClientClass.REPLICA
                ? "slave"
                : clientClass.name().toLowerCase(Locale.ROOT),
            limit.hardBytes,
            limit.softBytes,
            limit.softSeconds);
  }
}
