package io.baton.node.persistence;

import static java.util.stream.Collectors.joining;

import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;

/** The lines of a group, pair or sync file. A fault is an {@link IllegalArgumentException}. */
public final class StateLines {
  public static final String VERSION = "1";

  private final Properties lines = new Properties();

  public StateLines(String text) {
    try {
      lines.load(new StringReader(text));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    String version = text("version", "\\d+");
    if (!version.equals(VERSION)) {
      throw new IllegalArgumentException("its version is " + version + ", and not " + VERSION);
    }
  }

  public boolean has(String name) {
    return lines.containsKey(name);
  }

  public String text(String name, String pattern) {
    String value = lines.getProperty(name);
    if (value == null || !value.strip().matches(pattern)) {
      throw new IllegalArgumentException("its line '" + name + "' is missing or damaged");
    }
    return value.strip();
  }

  public List<String> words(String name, String pattern) {
    return Stream.of(text(name, pattern).split("\\s+", -1)).filter(w -> !w.isEmpty()).toList();
  }

  public static List<Endpoint> addresses(List<String> words) {
    return words.stream()
        .map(
            word ->
                Endpoint.tryParse(word)
                    .orElseThrow(
                        () -> new IllegalArgumentException("'" + word + "' is not HOST:PORT")))
        .toList();
  }

  public static String join(List<?> words) {
    return words.stream().map(Object::toString).collect(joining(" "));
  }
}
