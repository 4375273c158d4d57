package io.baton.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.net.Secret;
import io.baton.node.access.RuleException;
import io.baton.node.access.Users;
import io.baton.node.config.ConfigException;
import io.baton.node.config.ConfigLine;
import io.baton.node.config.Directive;
import io.baton.node.config.Directives;
import io.baton.node.config.SecurityDirectives;
import io.baton.node.config.Settings;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads settings from a configuration file and from command-line arguments. */
public final class Configuration {
  private static final int MAX_FILE_BYTES = 16 << 20;
  private static final int MAX_INCLUDE_DEPTH = 16;
  private static final int MAX_QUOTED_CHARS = 80;
  private static final int MAX_PROBLEMS = 100;
  private static final String STANDARD_INPUT = "-";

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
  private final List<String> problems = new ArrayList<>();
  private int includeDepth;

  private Configuration() {}

  /**
   * Reads {@code [FILE] [--directive value ...]}. The arguments count as the file's last lines. A
   * first or last argument {@code -} stands for more lines on standard input, which come between.
   *
   * @throws ServerException naming every line and argument at fault
   */
  public static Settings fromArguments(List<String> arguments) throws ServerException {
    return fromArguments(arguments, System.in);
  }

  /** The same, with another standard input. */
  public static Settings fromArguments(List<String> arguments, InputStream input)
      throws ServerException {
    var configuration = new Configuration();
    configuration.read(new ArrayList<>(arguments), input);
    List<String> problems = configuration.problems;
    if (!problems.isEmpty()) {
      problems.addAll(configuration.settings.conflicts());
      throw new ServerException(problems);
    }
    return configuration.settings;
  }

  /** Whether these arguments have standard input read. */
  public static boolean readsInput(List<String> arguments) {
    return !arguments.isEmpty()
        && (arguments.getFirst().equals(STANDARD_INPUT)
            || arguments.getLast().equals(STANDARD_INPUT));
  }

  private void read(List<String> arguments, InputStream input) throws ServerException {
    boolean readsInput = readsInput(arguments);
    if (readsInput) {
      arguments.remove(arguments.getFirst().equals(STANDARD_INPUT) ? 0 : arguments.size() - 1);
    }
    try {
      if (!arguments.isEmpty() && !arguments.getFirst().startsWith("--")) {
        String file = arguments.removeFirst();
        readFile(file);
        settings.setFile(realPath(file));
      }
      if (readsInput) {
        readLines("standard input", input);
      }
    } catch (IOException e) {
      report("cannot read standard input: " + e.getMessage());
    } catch (ConfigException e) {
      report(String.valueOf(e.getMessage()));
    }
    for (Option option : Option.allIn(arguments)) {
      readOption(option);
    }
  }

  private void report(String problem) throws ServerException {
    problems.add(problem);
    if (problems.size() == MAX_PROBLEMS) {
      problems.add("the rest was not read");
      throw new ServerException(problems);
    }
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

  private void readOption(Option option) throws ServerException {
    // Valkey takes words that follow the file for a line of it.
    if (option.name().isEmpty() && Directives.named(option.arguments().getFirst()).isEmpty()) {
      report(
          "unexpected argument "
              + quote(option.arguments().getFirst())
              + "; directives start with --");
      return;
    }
    try {
      apply(option.name().isEmpty() ? option.arguments() : option.words(), "");
    } catch (ConfigException e) {
      report(quoteLine(String.join(" ", option.arguments())) + ": " + e.getMessage());
    }
  }

  private void readFile(String file) throws ServerException {
    try (var in = new FileInputStream(file)) {
      readLines(file, in);
    } catch (IOException e) {
      throw new ConfigException("cannot read the configuration file " + e.getMessage());
    }
  }

  private void readLines(String file, InputStream in) throws IOException, ServerException {
    int number = 0;
    for (String line : readBytes(file, in).lines().toList()) {
      number++;
      String text = (line.startsWith(BYTE_ORDER_MARK) ? line.substring(3) : line).strip();
      if (text.isEmpty() || text.startsWith("#")) {
        continue;
      }
      byte[] bytes = text.getBytes(ISO_8859_1);
      try {
        apply(ConfigLine.split(bytes), file);
      } catch (ConfigException e) {
        report(
            "%s:%s: %s: %s"
                .formatted(file, number, quoteLine(new String(bytes, UTF_8)), e.getMessage()));
      }
    }
  }

  /** One character for each byte, since escapes stand for bytes and comments may hold anything. */
  private static String readBytes(String file, InputStream in) throws IOException {
    byte[] bytes = in.readNBytes(MAX_FILE_BYTES + 1);
    if (bytes.length > MAX_FILE_BYTES) {
      throw new ConfigException(file + " is over 16 MB, too large for a configuration file");
    }
    String text = new String(bytes, ISO_8859_1);
    if (text.contains("\0")) {
      throw new ConfigException(file + " is not a text file in UTF-8");
    }
    return text;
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
      if (words.getFirst().equalsIgnoreCase("user")) {
        checkUser(arguments);
      }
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

  private static void checkUser(List<String> words) {
    try {
      Users.check(words);
    } catch (RuleException e) {
      throw new ConfigException("user " + words.getFirst() + ": " + e.getMessage());
    }
  }

  private void include(String pattern) throws ServerException {
    if (includeDepth == MAX_INCLUDE_DEPTH) {
      throw new ConfigException("includes nest too deeply; does a file include itself?");
    }
    includeDepth++;
    try {
      for (Path file : filesMatching(pattern)) {
        readFile(file.toString());
      }
    } finally {
      includeDepth--;
    }
  }

  /**
   * Valkey enters dir as it reads that line, so what is not found from here is looked for there.
   */
  private List<Path> filesMatching(String pattern) {
    try {
      Path here = Path.of(pattern);
      Path inDir = settings.get(Directives.DIR).resolve(here);
      if (!Wildcards.areIn(pattern)) {
        return List.of(Files.notExists(here) && Files.exists(inDir) ? inDir : here);
      }
      List<Path> files = Wildcards.filesMatching(here);
      return files.isEmpty() ? Wildcards.filesMatching(inDir) : files;
    } catch (IOException e) {
      throw new ConfigException("cannot list the directory " + e.getMessage());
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
