package io.baton.node.group;

import static java.util.stream.Collectors.joining;

import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a node's group file says.
 *
 * @param group empty for a node that is in none
 * @param primary whom it follows, or empty if it leads
 * @param others the other members
 */
record Membership(String group, long epoch, Optional<Endpoint> primary, List<Endpoint> others) {
  static final Membership NONE = new Membership("", 0, Optional.empty(), List.of());
  static final int MAX_OTHERS = 64;
  static final Pattern GROUP = Pattern.compile("[\\w-]{1,64}");

  private static final String VERSION = "1";

  /**
   * Reads what {@link #text} wrote.
   *
   * @throws IllegalArgumentException if it is damaged, or of a newer release
   */
  static Membership parse(String text) {
    var fields = new Properties();
    try {
      fields.load(new StringReader(text));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    String version = field(fields, "version", "\\d+");
    if (!version.equals(VERSION)) {
      throw new IllegalArgumentException("its version is " + version + ", and not " + VERSION);
    }
    return new Membership(
        field(fields, "group", "(" + GROUP + ")?"),
        Long.parseLong(field(fields, "epoch", "\\d{1,18}")),
        addresses(field(fields, "primary", "\\S*")).stream().findFirst(),
        addresses(field(fields, "others", ".*")));
  }

  String text() {
    return """
    version=%s
    group=%s
    epoch=%s
    primary=%s
    others=%s
    """
        .formatted(
            VERSION,
            group,
            epoch,
            primary.map(Endpoint::toString).orElse(""),
            others.stream().map(Endpoint::toString).collect(joining(" ")));
  }

  boolean isMember() {
    return !group.isEmpty();
  }

  Membership at(long newEpoch, Optional<Endpoint> newPrimary) {
    return new Membership(group, newEpoch, newPrimary, others);
  }

  private static String field(Properties fields, String name, String pattern) {
    String value = fields.getProperty(name);
    if (value == null || !value.strip().matches(pattern)) {
      throw new IllegalArgumentException("its line '" + name + "' is missing or damaged");
    }
    return value.strip();
  }

  private static List<Endpoint> addresses(String text) {
    return Stream.of(text.split("\\s+", -1))
        .filter(word -> !word.isEmpty())
        .map(
            word ->
                Endpoint.tryParse(word)
                    .orElseThrow(
                        () -> new IllegalArgumentException("'" + word + "' is not HOST:PORT")))
        .toList();
  }
}
