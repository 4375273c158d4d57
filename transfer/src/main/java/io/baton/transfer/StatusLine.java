package io.baton.transfer;

import java.io.Console;
import java.io.PrintWriter;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Shows how work goes until it is closed: in place on a terminal, and otherwise when it changes.
 */
final class StatusLine implements AutoCloseable {
  private static final int WIDTH = 79;

  private final PrintWriter out;
  private final boolean terminal =
      Optional.ofNullable(System.console()).map(Console::isTerminal).orElse(false);
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private String shown = "";

  StatusLine(PrintWriter out, Supplier<String> status) {
    this.out = out;
    long millis = terminal ? 250 : 2000;
    var _ =
        timer.scheduleWithFixedDelay(
            () -> show(status.get()), millis, millis, TimeUnit.MILLISECONDS);
  }

  @Override
  public void close() {
    timer.close();
    if (terminal) {
      out.print(" ".repeat(WIDTH) + "\r");
      out.flush();
    }
  }

  /** The cursor returns to the line's start, so that a message takes the line's place. */
  private void show(String line) {
    if (terminal) {
      out.printf("%-" + WIDTH + "s\r", line);
    } else if (!line.equals(shown)) {
      out.println(line);
    }
    out.flush();
    shown = line;
  }
}
