package io.baton.node.config;

import static io.baton.node.config.Syntax.parseLong;
import static io.baton.node.config.Syntax.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.cluster.membership.BusOptions;
import io.baton.cluster.model.Profile;
import io.baton.protocol.Doubles;
import io.baton.runtime.Endpoint;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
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
          require(words.size() <= MAX_BIND_ADDRESSES, "Too many bind addresses specified.");
          return List.copyOf(words);
        },
        addresses -> String.join(" ", addresses),
        true);
  }

  static Syntax<String> announcedIp() {
    return checked(
        BusOptions::fitsAsIp, "not an IP address or a host name of at most 45 characters");
  }

  static Syntax<String> hostname() {
    return checked(
        text -> text.matches("[A-Za-z0-9.-]{0,255}"),
        "Hostnames may only contain alphanumeric characters, hyphens or dots");
  }

  static Syntax<String> host() {
    return checked(text -> text.matches("[\\w.:%-]{0,255}"), "not a host name or an IP address");
  }

  static Syntax<Optional<Endpoint>> optionalAddress() {
    return Syntax.word(
        text -> {
          Optional<Endpoint> address = Endpoint.tryParse(text);
          require(text.isEmpty() || address.isPresent(), "argument must be HOST:PORT");
          return address;
        },
        address -> address.map(Endpoint::toString).orElse(""));
  }

  static Syntax<String> nodename() {
    return checked(Profile::fits, "Announced human node name contained invalid character");
  }

  static Syntax<String> ipLiteral(int version) {
    return checked(
        text -> text.isEmpty() || (text.contains(":") == (version == 6) && isIp(text)),
        "Invalid IPv" + version + " address");
  }

  private static boolean isIp(String text) {
    String quad = "((25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)(\\.(?!$)|$)){4}";
    if (!text.contains(":")) {
      return text.matches(quad);
    }
    // An IPv6 address may end in an IPv4 one, which stands for two groups.
    String groups = text.replaceFirst("(?<=:)" + quad, "0:0");
    String run = "\\p{XDigit}{1,4}(:\\p{XDigit}{1,4}){0,7}";
    long count = Arrays.stream(groups.split(":", -1)).filter(group -> !group.isEmpty()).count();
    return count == 8
        ? groups.matches(run)
        : count < 8 && groups.matches("(" + run + ")?::(" + run + ")?");
  }

  static Syntax<String> checked(Predicate<String> isValid, String refusal) {
    return Syntax.word(
        text -> {
          require(isValid.test(text), refusal);
          return text;
        },
        text -> text);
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

  static Syntax<List<Double>> percentiles() {
    return new Syntax<>(
        words -> words.stream().map(Syntaxes::parsePercentile).toList(),
        values -> values.stream().map(Doubles::format).collect(Collectors.joining(" ")),
        true);
  }

  private static double parsePercentile(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    double value = Doubles.parseRounding(bytes, 0, bytes.length);
    require(!Double.isNaN(value), "Invalid latency-tracking-info-percentiles parameters");
    require(
        value >= 0 && value <= 100,
        "latency-tracking-info-percentiles parameters should sit between [0.0,100.0]");
    return value;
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
