package io.baton.server;

/** Keeps other people's text from forging a log line or steering a terminal. */
final class Printable {
  private Printable() {}

  /** The text with control, formatting and line-breaking characters written as escapes. */
  static String escape(String text) {
    var escaped = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      switch (Character.getType(c)) {
        case Character.CONTROL -> escaped.append("\\x%02x".formatted((int) c));
        case Character.FORMAT, Character.LINE_SEPARATOR, Character.PARAGRAPH_SEPARATOR ->
            escaped.append("\\u%04x".formatted((int) c));
        default -> escaped.append(c);
      }
    }
    return escaped.toString();
  }
}
