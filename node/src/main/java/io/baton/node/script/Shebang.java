package io.baton.node.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.node.call.CommandException;
import io.baton.protocol.Words;
import java.util.List;

/** A first line such as {@code #!lua name=lib}. */
record Shebang(String engine, List<String> options) {
  private static final String MARK = "#!";

  static boolean begins(String source) {
    return source.startsWith(MARK);
  }

  /** Splits the first line, or refuses it with this error. */
  static Shebang of(String source, String error) {
    int end = source.indexOf('\n');
    if (end < 0) {
      throw new CommandException(error);
    }
    List<String> words;
    try {
      words =
          Words.split(LuaText.bytes(source.substring(0, end)), 0, end).stream()
              .map(word -> new String(word, UTF_8))
              .toList();
    } catch (IllegalArgumentException e) {
      throw new CommandException(error);
    }
    return new Shebang(words.getFirst().substring(MARK.length()), words.subList(1, words.size()));
  }

  /** The source with its shebang left blank, so that lines keep their numbers. */
  static String strip(String source) {
    return begins(source) ? source.substring(source.indexOf('\n')) : source;
  }

  boolean isLua() {
    return engine.equalsIgnoreCase("lua");
  }
}
