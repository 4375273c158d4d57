package io.baton.node.config;

import static io.baton.node.config.Directive.Access.IMMUTABLE;
import static io.baton.node.config.Directive.Access.MUTABLE;
import static io.baton.node.config.Syntax.integer;
import static io.baton.node.config.Syntax.oneOf;
import static io.baton.node.config.Syntax.require;
import static io.baton.node.config.Syntax.text;
import static io.baton.node.config.Syntax.yesOrNo;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The directives on sockets, the log and the operating system. {@link Directives#all} includes
 * them.
 */
public final class ProcessDirectives {
  /** Who is told that the server is ready. */
  public enum Supervisor {
    UPSTART,
    SYSTEMD,
    AUTO,
    NO
  }

  /** How oom-score-adj-values count. Yes is relative. */
  public enum OomScoring {
    NO,
    YES,
    RELATIVE,
    ABSOLUTE
  }

  /** The form of a log entry. */
  public enum LogFormat {
    LEGACY,
    LOGFMT,
    JSON
  }

  /** The form of its time. */
  public enum TimeFormat {
    LEGACY,
    ISO8601,
    MILLISECONDS
  }

  /** Where syslog files an entry. */
  public enum Facility {
    USER(1),
    LOCAL0(16),
    LOCAL1(17),
    LOCAL2(18),
    LOCAL3(19),
    LOCAL4(20),
    LOCAL5(21),
    LOCAL6(22),
    LOCAL7(23);

    private final int code;

    Facility(int code) {
      this.code = code;
    }

    public int code() {
      return code;
    }
  }

  private static final int MAX_CPUS = 1024;
  private static final Pattern CPU_RANGE =
      Pattern.compile("(\\d{1,4})(?:-(\\d{1,4})(?::([1-9]\\d{0,3}))?)?");
  private static final Pattern TITLE_VARIABLE =
      Pattern.compile("\\{(title|listen-addr|server-mode|port|tls-port|unixsocket|config-file)}");

  /** Filled while this class is initialised, and never changed afterwards. */
  static final List<Directive<?>> ALL = new ArrayList<>(SecurityDirectives.ALL);

  // Sockets

  /** Seconds of silence before a peer is probed; 0 is never. */
  public static final Directive<Integer> TCP_KEEPALIVE =
      define("tcp-keepalive", MUTABLE, integer(0, Integer.MAX_VALUE), 300);

  /** More than Valkey's, since connections also gather during a garbage collection. */
  public static final Directive<Integer> TCP_BACKLOG =
      define("tcp-backlog", IMMUTABLE, integer(0, Integer.MAX_VALUE), 4096);

  public static final Directive<String> BIND_SOURCE_ADDR =
      define("bind-source-addr", MUTABLE, Syntaxes.host(), "");

  public static final Directive<Long> SOCKET_MARK_ID =
      define("socket-mark-id", IMMUTABLE, Syntax.between(0, 0xffff_ffffL), 0L);

  public static final Directive<String> UNIXSOCKET =
      define("unixsocket", IMMUTABLE, Syntaxes.optionalFile(), "");

  /** 0 leaves them to the umask. */
  public static final Directive<Integer> UNIXSOCKETPERM =
      define("unixsocketperm", IMMUTABLE, permissions(), 0);

  public static final Directive<String> UNIXSOCKETGROUP =
      define("unixsocketgroup", IMMUTABLE, text(), "");

  // The log

  public static final Directive<LogFormat> LOG_FORMAT =
      define("log-format", MUTABLE, oneOf(LogFormat.values()), LogFormat.LEGACY);

  public static final Directive<TimeFormat> LOG_TIMESTAMP_FORMAT =
      define("log-timestamp-format", MUTABLE, oneOf(TimeFormat.values()), TimeFormat.LEGACY);

  public static final Directive<Boolean> SYSLOG_ENABLED =
      define("syslog-enabled", IMMUTABLE, yesOrNo(), false);

  public static final Directive<String> SYSLOG_IDENT =
      define("syslog-ident", IMMUTABLE, Syntaxes.label(), "baton");

  public static final Directive<Facility> SYSLOG_FACILITY =
      define("syslog-facility", IMMUTABLE, oneOf(Facility.values()), Facility.LOCAL0);

  // The process

  public static final Directive<Boolean> DAEMONIZE =
      define("daemonize", IMMUTABLE, yesOrNo(), false);

  public static final Directive<Supervisor> SUPERVISED =
      define("supervised", IMMUTABLE, oneOf(Supervisor.values()), Supervisor.NO);

  /** Off, unlike Valkey's, so that ps shows the JVM's options. */
  public static final Directive<Boolean> SET_PROC_TITLE =
      define("set-proc-title", IMMUTABLE, yesOrNo(), false);

  public static final Directive<String> PROC_TITLE_TEMPLATE =
      define(
          "proc-title-template", MUTABLE, titleTemplate(), "{title} {listen-addr} {server-mode}");

  public static final Directive<OomScoring> OOM_SCORE_ADJ =
      define("oom-score-adj", MUTABLE, oneOf(OomScoring.values()), OomScoring.NO);

  /** For a primary, a replica, and the child processes that Baton does not have. */
  public static final Directive<List<Integer>> OOM_SCORE_ADJ_VALUES =
      define("oom-score-adj-values", MUTABLE, oomScores(), List.of(0, 200, 800));

  public static final Directive<List<Integer>> SERVER_CPULIST =
      define("server-cpulist server_cpulist", IMMUTABLE, cpus(), List.of());

  public static final Directive<List<Integer>> BIO_CPULIST =
      define("bio-cpulist bio_cpulist", IMMUTABLE, cpus(), List.of());

  private ProcessDirectives() {}

  private static Syntax<Integer> permissions() {
    return Syntax.word(
        text -> {
          require(
              text.matches("0*[0-7]{1,3}"),
              "argument must be an octal number between 0 and 777 inclusive");
          return Integer.parseInt(text, 8);
        },
        Integer::toOctalString);
  }

  private static Syntax<String> titleTemplate() {
    return Syntaxes.checked(
        text -> !TITLE_VARIABLE.matcher(text).replaceAll("").contains("{"),
        "template format is invalid or contains unknown variables");
  }

  private static Syntax<List<Integer>> oomScores() {
    return new Syntax<>(
        words -> {
          require(words.size() == 3, "wrong number of arguments");
          return words.stream().map(word -> integer(-2000, 2000).parse(List.of(word))).toList();
        },
        scores -> join(scores, " "),
        true);
  }

  /** Such as 0-7:2,9, where the number after a colon is a step. */
  private static Syntax<List<Integer>> cpus() {
    return Syntax.word(
        text ->
            text.isEmpty()
                ? List.of()
                : Stream.of(text.split(",", -1))
                    .flatMap(ProcessDirectives::cpuRange)
                    .distinct()
                    .toList(),
        cpus -> join(cpus, ","));
  }

  private static Stream<Integer> cpuRange(String text) {
    String refusal = "argument must list processors below " + MAX_CPUS + ", such as 0-7:2,9";
    Matcher range = CPU_RANGE.matcher(text);
    require(range.matches(), refusal);
    int first = Integer.parseInt(range.group(1));
    int last = range.group(2) == null ? first : Integer.parseInt(range.group(2));
    int step = range.group(3) == null ? 1 : Integer.parseInt(range.group(3));
    require(first <= last && last < MAX_CPUS, refusal);
    return Stream.iterate(first, cpu -> cpu <= last, cpu -> cpu + step);
  }

  private static String join(List<Integer> numbers, String separator) {
    return numbers.stream().map(String::valueOf).collect(Collectors.joining(separator));
  }

  private static <T> Directive<T> define(
      String names, Directive.Access access, Syntax<T> syntax, T defaultValue) {
    return Directive.addTo(ALL, names, access, syntax, defaultValue);
  }
}
