package io.baton.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.net.Secret;
import io.baton.node.config.ConfigException;
import io.baton.node.config.Directive;
import io.baton.node.config.SecurityDirectives;
import io.baton.node.config.Settings;
import io.baton.protocol.Words;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.StreamSupport;

/** Reads settings from a configuration file and from command-line arguments. */
public final class Configuration {
  private static final int MAX_FILE_BYTES = 16 << 20;
  private static final int MAX_INCLUDE_DEPTH = 16;
  private static final int MAX_QUOTED_CHARS = 80;

  /** UTF-8's, as it reads when each byte is taken for a character. */
  private static final String BYTE_ORDER_MARK = "\357\273\277";

  /** A refused line is shown, but not the password in it. */
  private static final Pattern SECRET =
      Pattern.compile(
          "(?is)^(\\W*(?:requirepass|masterauth|primaryauth|user|rename-command"
              + "|cluster-bus-secret|tls-(?:client-)?key-file-pass)(?:-file|-env)?)\\b.*");

  /** A secret directive with one of these endings names where its value is. */
  private static final Pattern SECRET_SOURCE = Pattern.compile("(?i)(.*)-(file|env)");

  private final Settings settings = new Settings();
  private int includeDepth;

  private Configuration() {}

  /**
   * Reads {@code [FILE] [--directive value ...]}. The arguments count as the file's last lines.
   *
   * @throws ServerException naming the line or argument at fault
   */
  public static Settings fromArguments(List<String> arguments) throws ServerException {
    var configuration = new Configuration();
    int start = 0;
    if (!arguments.isEmpty() && !isOption(arguments.getFirst())) {
      configuration.readFile(arguments.get(start++));
      configuration.settings.setFile(realPath(arguments.getFirst()));
    }
    while (start < arguments.size()) {
      int end = start + 1;
      while (end < arguments.size() && !isOption(arguments.get(end))) {
        end++;
      }
      configuration.readOption(arguments.subList(start, end));
      start = end;
    }
    return configuration.settings;
  }

  /** CONFIG REWRITE is to replace the file itself, and not a link to it. */
  private static Path realPath(String file) {
    try {
      return Path.of(file).toRealPath();
    } catch (IOException e) {
      // A pipe can be read but has no such path.
      return Path.of(file).toAbsolutePath();
    }
  }

  private static boolean isOption(String argument) {
    return argument.startsWith("--");
  }

  private void readOption(List<String> option) throws ServerException {
    if (!isOption(option.getFirst())) {
      throw new ServerException(
          "unexpected argument " + quote(option.getFirst()) + "; directives start with --");
    }
    // "--port=7000" and "--port 7000" may each arrive as a single argument.
    var words = new ArrayList<>(List.of(option.getFirst().substring(2).split("[= ]", 2)));
    words.addAll(option.subList(1, option.size()));
    if (words.size() == 1 && words.getFirst().equalsIgnoreCase("save")) {
      // A shell or service manager often drops the empty argument of --save "".
      words.add("");
    }
    try {
      apply(words, "");
    } catch (ConfigException e) {
      throw new ServerException(quoteLine(String.join(" ", option)) + ": " + e.getMessage());
    }
  }

  private void readFile(String file) throws ServerException {
    int number = 0;
    for (String line : readBytes(file).lines().toList()) {
      number++;
      String text = (line.startsWith(BYTE_ORDER_MARK) ? line.substring(3) : line).strip();
      if (text.isEmpty() || text.startsWith("#")) {
        continue;
      }
      byte[] bytes = text.getBytes(ISO_8859_1);
      try {
        apply(split(bytes), file);
      } catch (ConfigException e) {
        throw new ServerException(
            file
                + ":"
                + number
                + ": "
                + quoteLine(new String(bytes, UTF_8))
                + ": "
                + e.getMessage());
      }
    }
  }

  /** One character for each byte, since escapes stand for bytes and comments may hold anything. */
  private static String readBytes(String file) throws ServerException {
    try (var in = new FileInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_FILE_BYTES + 1);
      if (bytes.length > MAX_FILE_BYTES) {
        throw new ServerException(file + " is over 16 MB, too large for a configuration file");
      }
      String text = new String(bytes, ISO_8859_1);
      if (text.contains("\0")) {
        throw new ServerException(file + " is not a text file in UTF-8");
      }
      return text;
    } catch (IOException e) {
      throw new ServerException("cannot read the configuration file " + e.getMessage(), e);
    }
  }

  private static List<String> split(byte[] line) {
    try {
      var words = new ArrayList<String>();
      for (byte[] word : Words.split(line, 0, line.length)) {
        words.add(UTF_8.newDecoder().decode(ByteBuffer.wrap(word)).toString());
      }
      return words;
    } catch (IllegalArgumentException e) {
      throw new ConfigException("unbalanced quotes");
    } catch (CharacterCodingException e) {
      throw new ConfigException("not valid UTF-8");
    }
  }

  /** The file is empty for an argument. */
  private void apply(List<String> words, String file) throws ServerException {
    List<String> arguments = words.subList(1, words.size());
    Matcher source = SECRET_SOURCE.matcher(words.getFirst());
    Optional<Directive<String>> secret =
        source.matches() ? SecurityDirectives.secretNamed(source.group(1)) : Optional.empty();
    if (secret.isPresent() && arguments.size() == 1) {
      settings.setSecret(secret.get(), readSecret(source.group(2), arguments.getFirst()));
    } else if (!words.getFirst().equalsIgnoreCase("include")) {
      settings.load(words.getFirst(), arguments, file, /* included= */ includeDepth > 0);
    } else if (arguments.size() == 1) {
      include(arguments.getFirst());
    } else {
      throw new ConfigException("wrong number of arguments");
    }
  }

  private static String readSecret(String kind, String place) {
    try {
      return kind.equalsIgnoreCase("env")
          ? Secret.inVariable(place)
          : Secret.inFile(Path.of(place));
    } catch (IOException | InvalidPathException e) {
      throw new ConfigException(String.valueOf(e.getMessage()));
    }
  }

  private void include(String pattern) throws ServerException {
    if (++includeDepth > MAX_INCLUDE_DEPTH) {
      throw new ConfigException("includes nest too deeply; does a file include itself?");
    }
    boolean wildcard = pattern.chars().anyMatch(c -> c == '*' || c == '?' || c == '[');
    for (String file : wildcard ? filesMatching(pattern) : List.of(pattern)) {
      readFile(file);
    }
    includeDepth--;
  }

  private static List<String> filesMatching(String pattern) {
    int nameStart = pattern.lastIndexOf('/') + 1;
    try (DirectoryStream<Path> matches =
        Files.newDirectoryStream(
            Path.of(pattern.substring(0, nameStart)), pattern.substring(nameStart))) {
      return StreamSupport.stream(matches.spliterator(), false)
          .map(Path::toString)
          .sorted()
          .toList();
    } catch (IOException e) {
      throw new ConfigException("cannot list the directory " + pattern.substring(0, nameStart));
    } catch (IllegalArgumentException e) {
      throw new ConfigException("not a valid file name pattern");
    }
  }

  private static String quoteLine(String line) {
    return quote(SECRET.matcher(line).replaceFirst("$1 ..."));
  }

  private static String quote(String text) {
    boolean tooLong = text.length() > MAX_QUOTED_CHARS;
    return "'" + (tooLong ? text.substring(0, MAX_QUOTED_CHARS) + "..." : text) + "'";
  }
}
