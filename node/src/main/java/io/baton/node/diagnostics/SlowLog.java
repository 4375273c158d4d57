package io.baton.node.diagnostics;

import static io.baton.node.config.Directives.SLOWLOG_LOG_SLOWER_THAN;
import static io.baton.node.config.Directives.SLOWLOG_MAX_LEN;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.node.call.Call;
import io.baton.node.call.Caller;
import io.baton.node.config.Settings;
import io.baton.runtime.Endpoint;
import io.baton.store.bytes.ByteSink;
import io.baton.store.bytes.Bytes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;

/** The latest commands that took long. */
public final class SlowLog {
  private static final int MAX_ARGUMENTS = 32;
  private static final int MAX_ARGUMENT_BYTES = 128;

  private final Settings settings;
  private final Deque<Entry> entries = new ArrayDeque<>();
  private long thresholdNanos;
  private long nextId;

  public record Entry(
      long id,
      long unixSeconds,
      long micros,
      List<byte[]> arguments,
      Endpoint client,
      String clientName) {}

  public SlowLog(Settings settings) {
    this.settings = settings;
    settings.onChange(SLOWLOG_LOG_SLOWER_THAN, this::readThreshold);
    settings.onChange(SLOWLOG_MAX_LEN, this::trim);
    readThreshold();
  }

  public boolean isSlow(long nanos) {
    return nanos >= thresholdNanos;
  }

  /** Copies what an entry needs of a call. The entry is added when it is given its nanoseconds. */
  public LongConsumer prepare(Call call) {
    long unixSeconds = call.now() / 1000;
    List<byte[]> arguments = arguments(call);
    Caller client = call.caller();
    return nanos -> {
      entries.addFirst(
          new Entry(
              nextId++, unixSeconds, nanos / 1000, arguments, client.remote(), client.name()));
      trim();
    };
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
    long micros = settings.get(SLOWLOG_LOG_SLOWER_THAN);
    thresholdNanos = micros < 0 ? Long.MAX_VALUE : TimeUnit.MICROSECONDS.toNanos(micros);
  }

  private void trim() {
    while (entries.size() > settings.get(SLOWLOG_MAX_LEN)) {
      entries.removeLast();
    }
  }

  private static List<byte[]> arguments(Call call) {
    int shown = call.count() > MAX_ARGUMENTS ? MAX_ARGUMENTS - 1 : call.count();
    List<byte[]> arguments = new ArrayList<>();
    for (int position = 0; position < shown; position++) {
      arguments.add(shortened(Secrets.shown(call, position)));
    }
    if (shown < call.count()) {
      arguments.add(omission(call.count() - shown, "arguments"));
    }
    return arguments;
  }

  private static byte[] shortened(Bytes argument) {
    if (argument.length() <= MAX_ARGUMENT_BYTES) {
      return argument.toArray();
    }
    ByteSink start = new ByteSink();
    start.put(argument, 0, MAX_ARGUMENT_BYTES);
    start.put(omission(argument.length() - MAX_ARGUMENT_BYTES, "bytes"));
    return start.toArray();
  }

  private static byte[] omission(int count, String unit) {
    return ("... (" + count + " more " + unit + ")").getBytes(US_ASCII);
  }
}
