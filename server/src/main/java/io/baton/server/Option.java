package io.baton.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.node.config.ConfigLine;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One {@code --directive} on a server's command line, with the arguments that belong to it. */
public record Option(List<String> arguments) {
  private static final Pattern NAME = Pattern.compile("--\\s*[\"']?([^\\s=\"']*)");

  /**
   * Divides a command line as Valkey does: a name that stands alone takes the next argument even if
   * that begins with dashes. Arguments before the first name make an option without one.
   */
  public static List<Option> allIn(List<String> line) {
    List<Option> options = new ArrayList<>();
    int start = 0;
    while (start < line.size()) {
      int end = Math.min(start + (needsValue(line.get(start)) ? 2 : 1), line.size());
      while (end < line.size() && !line.get(end).startsWith("--")) {
        end++;
      }
      options.add(new Option(line.subList(start, end)));
      start = end;
    }
    return options;
  }

  /** The directive's name as it was typed, or empty. */
  public String name() {
    Matcher name = NAME.matcher(arguments.getFirst());
    return name.lookingAt() ? name.group(1) : "";
  }

  /** The line that it stands for. The first argument is split like one, and the others are not. */
  List<String> words() {
    String first = arguments.getFirst().substring(2);
    List<String> words =
        new ArrayList<>(
            first.startsWith(name() + "=")
                ? List.of(first.split("=", 2))
                : ConfigLine.split(first.getBytes(UTF_8)));
    words.addAll(arguments.subList(1, arguments.size()));
    if (words.size() == 1 && name().equalsIgnoreCase("save")) {
      // A shell or service manager often drops the empty argument of --save "".
      words.add("");
    }
    return words;
  }

  private static boolean needsValue(String argument) {
    return argument.matches("--[^\\s=]+\\s*") && !argument.matches("(?i)--(save|sentinel)\\s*");
  }
}
