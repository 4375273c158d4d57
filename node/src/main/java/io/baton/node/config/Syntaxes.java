package io.baton.node.config;

import static io.baton.node.config.Syntax.parseLong;
import static io.baton.node.config.Syntax.require;

import io.baton.protocol.runtime.Endpoint;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** The syntaxes of paths, addresses and save points. */
final class Syntaxes {
  static final int MAX_PORT = 65535;
  private static final int MAX_BIND_ADDRESSES = 16;

  private Syntaxes() {}

  static Syntax<Path> directory() {
    return Syntax.word(text -> parsePath(nonEmpty(text)), Path::toString);
  }

  /** A file's path, where the empty text means that there is no such file. */
  static Syntax<String> optionalFile() {
    return Syntax.word(text -> parsePath(text).toString(), text -> text);
  }

  /** Text that INFO can show on one line. */
  static Syntax<String> label() {
    return Syntax.word(
        text -> {
          require(text.chars().noneMatch(Character::isISOControl), "argument must be printable");
          return text;
        },
        text -> text);
  }

  static Syntax<String> file() {
    return Syntax.word(text -> parsePath(nonEmpty(text)).toString(), text -> text);
  }

  static Syntax<String> fileName() {
    return Syntax.word(
        text -> {
          require(!text.contains("/") && !text.contains("\\"), "can't be a path, just a filename");
          return parsePath(nonEmpty(text)).toString();
        },
        text -> text);
  }

  static Syntax<List<String>> addresses() {
    return new Syntax<>(
        words -> {
          require(!words.isEmpty(), "at least one address is needed");
          require(words.size() <= MAX_BIND_ADDRESSES, "Too many bind addresses specified.");
          return List.copyOf(words);
        },
        addresses -> String.join(" ", addresses),
        true);
  }

  static Syntax<List<SavePoint>> savePoints() {
    return new Syntax<>(
        Syntaxes::parseSavePoints,
        points ->
            points.stream()
                .map(point -> point.seconds() + " " + point.changes())
                .collect(Collectors.joining(" ")),
        true);
  }

  static Syntax<Optional<Endpoint>> primary() {
    return new Syntax<>(
        Syntaxes::parsePrimary,
        primary -> primary.map(endpoint -> endpoint.host() + " " + endpoint.port()).orElse(""),
        true);
  }

  private static String nonEmpty(String text) {
    require(!text.isEmpty(), "argument can't be empty");
    return text;
  }

  private static Path parsePath(String text) {
    try {
      return Path.of(text);
    } catch (InvalidPathException e) {
      throw new ConfigException("not a usable path: " + e.getReason());
    }
  }

  private static List<SavePoint> parseSavePoints(List<String> words) {
    String refusal = "Invalid save parameters";
    require(words.size() % 2 == 0, refusal);
    var points = new ArrayList<SavePoint>();
    for (int i = 0; i < words.size(); i += 2) {
      long seconds = parseLong(words.get(i), refusal);
      long changes = parseLong(words.get(i + 1), refusal);
      require(seconds >= 1 && seconds <= Integer.MAX_VALUE && changes >= 0, refusal);
      points.add(new SavePoint(seconds, changes));
    }
    return List.copyOf(points);
  }

  private static Optional<Endpoint> parsePrimary(List<String> words) {
    require(words.size() == 2, "wrong number of arguments");
    if (String.join(" ", words).equalsIgnoreCase("no one")) {
      return Optional.empty();
    }
    String refusal = "Invalid primary port";
    long port = parseLong(words.getLast(), refusal);
    require(port >= 1 && port <= MAX_PORT, refusal);
    return Optional.of(new Endpoint(words.getFirst(), (int) port));
  }
}
