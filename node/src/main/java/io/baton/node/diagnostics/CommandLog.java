package io.baton.node.diagnostics;

import static io.baton.node.config.DiagnosticDirectives.COMMANDLOG_LARGE_REPLY_MAX_LEN;
import static io.baton.node.config.DiagnosticDirectives.COMMANDLOG_LARGE_REQUEST_MAX_LEN;
import static io.baton.node.config.DiagnosticDirectives.COMMANDLOG_REPLY_LARGER_THAN;
import static io.baton.node.config.DiagnosticDirectives.COMMANDLOG_REQUEST_LARGER_THAN;
import static io.baton.node.config.DiagnosticDirectives.SLOWLOG_LOG_SLOWER_THAN;
import static io.baton.node.config.DiagnosticDirectives.SLOWLOG_MAX_LEN;

import io.baton.node.config.Directive;
import io.baton.node.config.Settings;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The latest commands that took long, or had a large request or reply. */
public final class CommandLog {
  private final Settings settings;
  private final Kind kind;
  private final Deque<Entry> entries = new ArrayDeque<>();
  private long threshold;
  private long nextId;

  /** What a log measures. */
  public enum Kind {
    /** In microseconds. */
    SLOW("slow", SLOWLOG_LOG_SLOWER_THAN, SLOWLOG_MAX_LEN),
    LARGE_REQUEST(
        "large-request", COMMANDLOG_REQUEST_LARGER_THAN, COMMANDLOG_LARGE_REQUEST_MAX_LEN),
    LARGE_REPLY("large-reply", COMMANDLOG_REPLY_LARGER_THAN, COMMANDLOG_LARGE_REPLY_MAX_LEN);

    private final String label;

    @SuppressWarnings("ImmutableEnumChecker") // A directive is only a declaration.
    private final Directive<Long> threshold;

    @SuppressWarnings("ImmutableEnumChecker")
    private final Directive<Long> maxLength;

    Kind(String label, Directive<Long> threshold, Directive<Long> maxLength) {
      this.label = label;
      this.threshold = threshold;
      this.maxLength = maxLength;
    }

    public String label() {
      return label;
    }
  }

  public record Entry(long id, long value, LoggedCall call) {}

  public CommandLog(Settings settings, Kind kind) {
    this.settings = settings;
    this.kind = kind;
    settings.onChange(kind.threshold, this::readThreshold);
    settings.onChange(kind.maxLength, this::trim);
    readThreshold();
  }

  public Kind kind() {
    return kind;
  }

  public boolean wants(long value) {
    return value >= threshold;
  }

  public void add(LoggedCall call, long value) {
    entries.addFirst(new Entry(nextId++, value, call));
    trim();
  }

  /** Newest first. */
  public List<Entry> latest(long count) {
    return entries.stream().limit(count).toList();
  }

  public int size() {
    return entries.size();
  }

  public void clear() {
    entries.clear();
  }

  private void readThreshold() {
    long given = settings.get(kind.threshold);
    threshold = given < 0 ? Long.MAX_VALUE : given;
  }

  private void trim() {
    while (entries.size() > settings.get(kind.maxLength)) {
      entries.removeLast();
    }
  }
}
