package io.baton.node.aof;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.baton.protocol.Words;
import io.baton.protocol.resp.ProtocolException;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The list of an append-only file's parts, as Redis 7 and Valkey write it. */
public record Manifest(List<Part> parts) {
  public static final String SUFFIX = ".manifest";
  static final Manifest EMPTY = new Manifest(List.of());

  private static final int MAX_BYTES = 1 << 20;
  private static final Pattern PLAIN_NAME = Pattern.compile("[\\w.+-]+");

  /** What a part is for. */
  public enum Kind {
    BASE("b"),
    /** Replaced by a rewrite, and due to be deleted. */
    OBSOLETE("h"),
    INCREMENT("i");

    private final String letter;

    Kind(String letter) {
      this.letter = letter;
    }
  }

  /** One file. Bases and increments are numbered separately. */
  public record Part(String name, long number, Kind kind) {
    static Part numbered(String stem, long number, Kind kind) {
      String ending = kind == Kind.BASE ? ".base.rdb" : ".incr.aof";
      return new Part(stem + "." + number + ending, number, kind);
    }

    private String line() {
      String word = PLAIN_NAME.matcher(name).matches() ? name : Words.quote(name.getBytes(UTF_8));
      return "file " + word + " seq " + number + " type " + kind.letter + "\n";
    }
  }

  /**
   * Reads a manifest.
   *
   * @throws ProtocolException naming the line at fault
   */
  public static Manifest read(InputStream input) throws IOException, ProtocolException {
    byte[] bytes = input.readNBytes(MAX_BYTES + 1);
    if (bytes.length > MAX_BYTES) {
      throw new ProtocolException("it is over 1 MB, too large for a manifest");
    }
    Manifest manifest = EMPTY;
    int number = 0;
    for (String line : new String(bytes, UTF_8).lines().map(String::strip).toList()) {
      number++;
      try {
        manifest = line.isEmpty() || line.startsWith("#") ? manifest : manifest.with(parse(line));
      } catch (IllegalArgumentException e) {
        throw new ProtocolException("line " + number + ": " + e.getMessage());
      }
    }
    if (manifest.inOrder().isEmpty()) {
      throw new ProtocolException("it lists no file");
    }
    return manifest;
  }

  /** The parts that hold the data, in the order of loading. */
  public List<Part> inOrder() {
    return Stream.concat(all(Kind.BASE).stream(), all(Kind.INCREMENT).stream()).toList();
  }

  List<Part> all(Kind kind) {
    return parts.stream().filter(part -> part.kind == kind).toList();
  }

  boolean lists(String name) {
    return parts.stream().anyMatch(part -> part.name.equals(name));
  }

  /** The number of the last part of a kind, or 0 if there is none. */
  long lastNumber(Kind kind) {
    return all(kind).isEmpty() ? 0 : all(kind).getLast().number;
  }

  Manifest with(Part part) {
    List<Part> earlier = all(part.kind);
    if (part.kind == Kind.BASE && !earlier.isEmpty()) {
      throw new IllegalArgumentException("a second base file");
    }
    if (part.kind == Kind.INCREMENT
        && !earlier.isEmpty()
        && earlier.getLast().number >= part.number) {
      throw new IllegalArgumentException("the sequence numbers do not rise");
    }
    return new Manifest(Stream.concat(parts.stream(), Stream.of(part)).toList());
  }

  /** The manifest after a rewrite, in which every other part is obsolete. */
  Manifest rebased(Part base, Part increment) {
    Stream<Part> obsolete =
        parts.stream()
            .filter(part -> !part.name.equals(base.name) && !part.name.equals(increment.name))
            .map(part -> new Part(part.name, part.number, Kind.OBSOLETE));
    return new Manifest(Stream.concat(Stream.of(base, increment), obsolete).toList());
  }

  byte[] bytes() {
    return parts.stream().map(Part::line).collect(joining()).getBytes(UTF_8);
  }

  /** A line is pairs of name and value. Newer servers add pairs of their own. */
  private static Part parse(String line) {
    byte[] bytes = line.getBytes(UTF_8);
    List<String> words =
        Words.split(bytes, 0, bytes.length).stream().map(word -> new String(word, UTF_8)).toList();
    Map<String, String> fields = new HashMap<>();
    for (int i = 0; i + 1 < words.size(); i += 2) {
      fields.put(words.get(i).toLowerCase(Locale.ROOT), words.get(i + 1));
    }
    String name = fields.getOrDefault("file", "");
    String number = fields.getOrDefault("seq", "");
    Optional<Kind> kind =
        Stream.of(Kind.values()).filter(k -> k.letter.equals(fields.get("type"))).findAny();
    if (name.isEmpty() || !number.matches("[0-9]{1,18}") || kind.isEmpty()) {
      throw new IllegalArgumentException("expected file NAME seq NUMBER type b, i or h");
    }
    if (name.contains("/") || name.contains("\0")) {
      throw new IllegalArgumentException("a part must lie beside the manifest");
    }
    return new Part(name, Long.parseLong(number), kind.get());
  }
}
