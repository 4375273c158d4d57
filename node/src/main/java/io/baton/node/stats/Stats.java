package io.baton.node.stats;

import static java.util.Objects.requireNonNull;

import io.baton.protocol.resp.ErrorCode;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The node's running totals. */
public final class Stats {
  /** Each is named as INFO names it. */
  public enum Counter {
    TOTAL_CONNECTIONS_RECEIVED,
    TOTAL_COMMANDS_PROCESSED,
    TOTAL_NET_INPUT_BYTES,
    TOTAL_NET_OUTPUT_BYTES,
    TOTAL_NET_REPL_INPUT_BYTES,
    TOTAL_NET_REPL_OUTPUT_BYTES,
    TOTAL_READS_PROCESSED,
    TOTAL_WRITES_PROCESSED,
    REJECTED_CONNECTIONS,
    SYNC_FULL,
    SYNC_PARTIAL_OK,
    SYNC_PARTIAL_ERR,
    EXPIRED_KEYS,
    EXPIRED_FIELDS,
    EXPIRED_TIME_CAP_REACHED_COUNT,
    EVICTED_KEYS,
    EVICTED_SCRIPTS,
    KEYSPACE_HITS,
    KEYSPACE_MISSES,
    TOTAL_ERROR_REPLIES,
    CLIENT_QUERY_BUFFER_LIMIT_DISCONNECTIONS,
    CLIENT_OUTPUT_BUFFER_LIMIT_DISCONNECTIONS,
    EVICTED_CLIENTS,
    FORWARDED_COMMANDS,
    FAILOVERS,
    SWITCHOVERS,
    ACL_ACCESS_DENIED_AUTH,
    ACL_ACCESS_DENIED_CMD,
    ACL_ACCESS_DENIED_KEY,
    ACL_ACCESS_DENIED_CHANNEL,
    ACL_ACCESS_DENIED_TLS_CERT,
    ACL_ACCESS_DENIED_DB
  }

  /** Scripts can make up error codes, so beyond this many only the node's own are told apart. */
  private static final int MAX_ERROR_CODES = 128;

  private static final Pattern ERROR_CODE = Pattern.compile("[\\w.-]{1,32}(?= )");

  private final long[] totals = new long[Counter.values().length];
  private final SortedMap<String, Long> errors = new TreeMap<>();
  private final Map<Counter, Rate> rates =
      new EnumMap<>(
          Map.of(
              Counter.TOTAL_COMMANDS_PROCESSED,
              new Rate(),
              Counter.TOTAL_NET_INPUT_BYTES,
              new Rate(),
              Counter.TOTAL_NET_OUTPUT_BYTES,
              new Rate()));
  private long peakMemoryBytes;
  private long dataCommands;
  private long commandNanos;
  private long expiryNanos;
  private long sampledMillis;
  private long totalOverLimitMillis;
  private long overLimitMillis;
  private boolean wasOverLimit;

  public void count(Counter counter) {
    add(counter, 1);
  }

  @SuppressWarnings("EnumOrdinal") // An EnumMap would box on every command.
  public void add(Counter counter, long amount) {
    totals[counter.ordinal()] += amount;
  }

  @SuppressWarnings("EnumOrdinal")
  public long get(Counter counter) {
    return totals[counter.ordinal()];
  }

  public void countDataCommand() {
    dataCommands++;
  }

  /** How many commands of clients have read or written data. It is never reset. */
  public long dataCommands() {
    return dataCommands;
  }

  public void addCommandTime(long nanos) {
    commandNanos += nanos;
  }

  /** A script's or transaction's commands count once. */
  public long commandNanos() {
    return commandNanos;
  }

  public void addExpiryTime(long nanos) {
    expiryNanos += nanos;
  }

  public long expiryNanos() {
    return expiryNanos;
  }

  /** How long the memory has been over its limit without a break, if it is now. */
  public long overLimitMillis() {
    return overLimitMillis;
  }

  public long totalOverLimitMillis() {
    return totalOverLimitMillis;
  }

  public void countError(String reply) {
    count(Counter.TOTAL_ERROR_REPLIES);
    Matcher matcher = ERROR_CODE.matcher(reply);
    String code = matcher.lookingAt() ? matcher.group() : "ERR";
    boolean fits =
        errors.size() < MAX_ERROR_CODES
            || errors.containsKey(code)
            || ErrorCode.of(code) != ErrorCode.OTHER;
    errors.merge(fits ? code : "ERRORSTATS_OVERFLOW", 1L, Long::sum);
  }

  /** How many error replies have begun with each code. */
  public SortedMap<String, Long> errors() {
    return Collections.unmodifiableSortedMap(errors);
  }

  /** Known for commands and for the bytes in and out. */
  public double perSecond(Counter counter) {
    return requireNonNull(rates.get(counter)).perSecond();
  }

  /** The most memory seen in use, which is looked at several times a second. */
  public long peakMemoryBytes() {
    return peakMemoryBytes;
  }

  public void sample(long millis, long memoryBytes, boolean overLimit) {
    long overMillis = overLimit && wasOverLimit ? millis - sampledMillis : 0;
    totalOverLimitMillis += overMillis;
    overLimitMillis = overLimit ? overLimitMillis + overMillis : 0;
    wasOverLimit = overLimit;
    sampledMillis = millis;
    rates.forEach((counter, rate) -> rate.sample(millis, get(counter)));
    peakMemoryBytes = Math.max(peakMemoryBytes, memoryBytes);
  }

  public void reset() {
    errors.clear();
    Arrays.fill(totals, 0);
    commandNanos = 0;
    expiryNanos = 0;
    totalOverLimitMillis = 0;
  }
}
