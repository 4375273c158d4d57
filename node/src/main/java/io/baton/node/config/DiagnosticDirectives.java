package io.baton.node.config;

import static io.baton.node.config.Directive.Access.MUTABLE;
import static io.baton.node.config.Syntax.atLeast;
import static io.baton.node.config.Syntax.count;

import java.util.ArrayList;
import java.util.List;

/**
 * The directives of the command logs and the latency monitor. {@link Directives#all} includes them.
 */
public final class DiagnosticDirectives {
  /** Filled while this class is initialised, and never changed afterwards. */
  static final List<Directive<?>> ALL = new ArrayList<>(ProcessDirectives.ALL);

  /** In microseconds. Here and for the sizes, -1 logs nothing. */
  public static final Directive<Long> SLOWLOG_LOG_SLOWER_THAN =
      define("slowlog-log-slower-than commandlog-execution-slower-than", atLeast(-1), 10_000L);

  public static final Directive<Long> COMMANDLOG_REQUEST_LARGER_THAN =
      define("commandlog-request-larger-than", atLeast(-1), 1L << 20);
  public static final Directive<Long> COMMANDLOG_REPLY_LARGER_THAN =
      define("commandlog-reply-larger-than", atLeast(-1), 1L << 20);
  public static final Directive<Long> SLOWLOG_MAX_LEN =
      define("slowlog-max-len commandlog-slow-execution-max-len", count(), 128L);
  public static final Directive<Long> COMMANDLOG_LARGE_REQUEST_MAX_LEN =
      define("commandlog-large-request-max-len", count(), 128L);
  public static final Directive<Long> COMMANDLOG_LARGE_REPLY_MAX_LEN =
      define("commandlog-large-reply-max-len", count(), 128L);
  public static final Directive<Integer> SLOWLOG_ENTRY_MAX_ARGC =
      define("slowlog-entry-max-argc", Syntax.integer(2, Integer.MAX_VALUE), 32);
  public static final Directive<Long> SLOWLOG_ENTRY_MAX_STRING_LEN =
      define("slowlog-entry-max-string-len", atLeast(1), 128L);

  /** In milliseconds; 0 records nothing. */
  public static final Directive<Long> LATENCY_MONITOR_THRESHOLD =
      define("latency-monitor-threshold", count(), 0L);

  private DiagnosticDirectives() {}

  private static <T> Directive<T> define(String names, Syntax<T> syntax, T defaultValue) {
    return Directive.addTo(ALL, names, MUTABLE, syntax, defaultValue);
  }
}
