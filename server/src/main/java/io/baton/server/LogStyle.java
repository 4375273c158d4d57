package io.baton.server;

import io.baton.node.config.ProcessDirectives;
import io.baton.node.config.ProcessDirectives.LogFormat;
import io.baton.node.config.ProcessDirectives.TimeFormat;
import io.baton.node.config.Settings;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** How entries of the log are written. */
record LogStyle(LogFormat format, TimeFormat timeFormat) {
  private static final DateTimeFormatter UTC =
      new DateTimeFormatterBuilder().appendInstant(3).toFormatter(Locale.ROOT);

  static LogStyle of(Settings settings) {
    return new LogStyle(
        settings.get(ProcessDirectives.LOG_FORMAT),
        settings.get(ProcessDirectives.LOG_TIMESTAMP_FORMAT));
  }

  /** The message's first line is followed by those of a stack trace. All are printable. */
  String entry(Instant at, String level, List<String> lines) {
    long pid = ProcessHandle.current().pid();
    return switch (format) {
      case LEGACY -> time(at) + " " + level + " " + String.join("\n    ", lines) + "\n";
      case LOGFMT ->
          "pid=%s timestamp=\"%s\" level=%s message=%s\n"
              .formatted(pid, time(at), level, quote(lines));
      case JSON ->
          "{\"pid\":%s,\"timestamp\":\"%s\",\"level\":\"%s\",\"message\":%s}\n"
              .formatted(pid, time(at), level, quote(lines));
    };
  }

  private String time(Instant at) {
    return switch (timeFormat) {
      case LEGACY -> UTC.format(at);
      case ISO8601 ->
          DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSxxx", Locale.ROOT)
              .format(at.atZone(ZoneId.systemDefault()));
      case MILLISECONDS -> Long.toString(at.toEpochMilli());
    };
  }

  private static String quote(List<String> lines) {
    return lines.stream()
        .map(line -> line.replace("\\", "\\\\").replace("\"", "\\\""))
        .collect(Collectors.joining("\\n", "\"", "\""));
  }
}
