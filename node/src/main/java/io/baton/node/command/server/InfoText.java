package io.baton.node.command.server;

import java.util.Locale;

/** INFO's reply in the making: titled sections of {@code name:value} lines. */
final class InfoText {
  private final StringBuilder text = new StringBuilder();

  void beginSection(String title) {
    text.append(text.isEmpty() ? "# " : "\r\n# ").append(title).append("\r\n");
  }

  InfoText add(String name, String value) {
    text.append(name).append(':').append(value).append("\r\n");
    return this;
  }

  InfoText add(String name, long value) {
    return add(name, Long.toString(value));
  }

  InfoText add(String name, boolean value) {
    return add(name, value ? 1 : 0);
  }

  InfoText addDecimal(String name, double value) {
    return add(name, String.format(Locale.ROOT, "%.2f", value));
  }

  /** Adds a size twice: in bytes, and rounded for people. */
  InfoText addBytes(String name, long bytes) {
    int power = (Long.SIZE - 1 - Long.numberOfLeadingZeros(bytes | 1)) / 10;
    double scaled = (double) bytes / (1L << (10 * power));
    String rounded = String.format(Locale.ROOT, "%.2f%c", scaled, "BKMGTPE".charAt(power));
    return add(name, bytes).add(name + "_human", power == 0 ? bytes + "B" : rounded);
  }

  @Override
  public String toString() {
    return text.toString();
  }
}
