package io.baton.node.command.server;

import io.baton.node.host.Host;
import io.baton.node.host.ProcessFacts;
import io.baton.node.host.ThreadFacts;
import java.math.BigDecimal;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** INFO's reply in the making: titled sections of {@code name:value} lines. */
final class InfoText {
  private static final int MICROS_DIGITS = 6;

  private final StringBuilder text = new StringBuilder();
  private final Host host;
  private @Nullable ProcessFacts process;
  private @Nullable ThreadFacts thread;

  InfoText(Host host) {
    this.host = host;
  }

  /** Asking the system takes longer than all the rest, so the sections share one answer. */
  ProcessFacts process() {
    if (process == null) {
      process = host.process();
    }
    return process;
  }

  ThreadFacts thread() {
    if (thread == null) {
      thread = host.thread();
    }
    return thread;
  }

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

  /** Adds fields that tools expect, and that count something which Baton never does. */
  InfoText addZeros(String... names) {
    for (String name : names) {
      add(name, 0);
    }
    return this;
  }

  InfoText addSeconds(String name, long micros) {
    return add(name, BigDecimal.valueOf(micros, MICROS_DIGITS).toPlainString());
  }

  InfoText addPercent(String name, double percent) {
    return add(name, String.format(Locale.ROOT, "%.2f%%", percent));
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
