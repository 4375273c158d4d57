package io.baton.server;

import static io.baton.node.config.Directives.DIR;
import static io.baton.node.config.Directives.LOGFILE;
import static io.baton.node.config.Directives.LOGLEVEL;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.node.config.LogLevel;
import io.baton.node.config.Settings;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.slf4j.event.Level;

/** One node's log. Nodes that share a JVM each follow their own logfile and loglevel. */
final class NodeLog extends PortableLogger {
  private static final DateTimeFormatter TIME =
      new DateTimeFormatterBuilder().appendInstant(3).toFormatter(Locale.ROOT);

  private final @Nullable Path file;
  private final PrintStream console;
  private volatile LogLevel threshold;

  NodeLog(Settings settings) {
    this(settings, System.out);
  }

  /** {@code console} takes the entries if there is no log file. */
  NodeLog(Settings settings, PrintStream console) {
    this.console = console;
    String logfile = settings.get(LOGFILE);
    file = logfile.isEmpty() ? null : settings.get(DIR).resolve(logfile);
    threshold = settings.get(LOGLEVEL);
    settings.onChange(LOGLEVEL, () -> threshold = settings.get(LOGLEVEL));
  }

  void checkWritable() throws ServerException {
    try {
      append("");
    } catch (IOException e) {
      throw new ServerException("cannot open the log file " + e.getMessage(), e);
    }
  }

  @Override
  void write(Level level, String message, @Nullable Throwable cause) {
    var entry = new StringBuilder(TIME.format(Instant.now()));
    entry.append(' ').append(levelOf(level).name().toLowerCase(Locale.ROOT));
    entry.append(' ').append(Printable.escape(message)).append('\n');
    if (cause != null) {
      var trace = new StringWriter();
      cause.printStackTrace(new PrintWriter(trace));
      for (String line : trace.toString().lines().toList()) {
        entry.append("    ").append(Printable.escape(line.strip())).append('\n');
      }
    }
    try {
      append(entry.toString());
    } catch (IOException e) {
      System.err.print(entry);
    }
  }

  /** The file is opened for each entry, so it can be rotated without telling the server. */
  private void append(String text) throws IOException {
    if (file == null) {
      console.print(text);
      return;
    }
    try (var out = new FileOutputStream(file.toFile(), /* append= */ true)) {
      out.write(text.getBytes(UTF_8));
    }
  }

  private static LogLevel levelOf(Level level) {
    return switch (level) {
      case TRACE -> LogLevel.DEBUG;
      case DEBUG -> LogLevel.VERBOSE;
      case INFO -> LogLevel.NOTICE;
      case WARN, ERROR -> LogLevel.WARNING;
    };
  }

  @Override
  boolean logs(Level level) {
    return levelOf(level).compareTo(threshold) >= 0;
  }

  @Override
  public String getName() {
    return "baton";
  }
}
