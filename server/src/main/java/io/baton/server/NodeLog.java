package io.baton.server;

import static io.baton.node.config.Directives.DIR;
import static io.baton.node.config.Directives.LOGFILE;
import static io.baton.node.config.Directives.LOGLEVEL;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.node.config.LogLevel;
import io.baton.node.config.ProcessDirectives;
import io.baton.node.config.Settings;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.slf4j.event.Level;

/** One node's log. Nodes that share a JVM each follow their own logfile and loglevel. */
final class NodeLog extends PortableLogger {
  private static final String SYSLOG = "/dev/log";

  private final @Nullable Path file;
  private final PrintStream console;
  private final @Nullable Syslog syslog;
  private volatile LogLevel threshold;
  private volatile LogStyle style;

  NodeLog(Settings settings) {
    this(settings, System.out);
  }

  /** {@code console} takes the entries if there is no log file. */
  NodeLog(Settings settings, PrintStream console) {
    this.console = console;
    String logfile = settings.get(LOGFILE);
    file = logfile.isEmpty() ? null : settings.get(DIR).resolve(logfile);
    syslog = settings.get(ProcessDirectives.SYSLOG_ENABLED) ? Syslog.of(settings, SYSLOG) : null;
    style = LogStyle.of(settings);
    settings.onChange(ProcessDirectives.LOG_FORMAT, () -> style = LogStyle.of(settings));
    settings.onChange(ProcessDirectives.LOG_TIMESTAMP_FORMAT, () -> style = LogStyle.of(settings));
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
    List<String> lines = new ArrayList<>(List.of(Printable.escape(message)));
    if (cause != null) {
      var trace = new StringWriter();
      cause.printStackTrace(new PrintWriter(trace));
      trace.toString().lines().forEach(line -> lines.add(Printable.escape(line.strip())));
    }
    if (syslog != null) {
      syslog.send(levelOf(level), lines.getFirst());
    }
    String entry =
        style.entry(Instant.now(), levelOf(level).name().toLowerCase(Locale.ROOT), lines);
    try {
      append(entry);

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
