package io.baton.node.stats;

import static io.baton.node.config.DiagnosticDirectives.LATENCY_MONITOR_THRESHOLD;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.baton.node.config.Settings;
import io.baton.node.host.Host;
import io.baton.node.host.JvmPauses;
import io.baton.runtime.Clock;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Remembers the events that took at least latency-monitor-threshold. */
public final class LatencyMonitor {
  private final Settings settings;
  private final Clock clock;
  private final Host host;
  private final Map<LatencyEvent, Spikes> spikes = new EnumMap<>(LatencyEvent.class);
  private long thresholdNanos;
  private @Nullable JvmPauses pauses;

  public LatencyMonitor(Settings settings, Clock clock, Host host) {
    this.settings = settings;
    this.clock = clock;
    this.host = host;
    settings.onChange(LATENCY_MONITOR_THRESHOLD, this::readThreshold);
    readThreshold();
  }

  public boolean isOn() {
    return thresholdNanos != Long.MAX_VALUE;
  }

  public boolean isSpike(long nanos) {
    return nanos >= thresholdNanos;
  }

  public void record(LatencyEvent event, long nanos) {
    if (isSpike(nanos)) {
      spikes
          .computeIfAbsent(event, _ -> new Spikes())
          .add(clock.wallMillis() / 1000, NANOSECONDS.toMillis(nanos));
    }
  }

  /** The present time, for {@link #end}. */
  public long begin() {
    return clock.nanos();
  }

  /** Records an event that is over, and returns its nanoseconds. */
  public long end(LatencyEvent event, long beganNanos) {
    long nanos = clock.nanos() - beganNanos;
    record(event, nanos);
    return nanos;
  }

  /** The JVM gives only totals, so its pauses between two ticks count as one. */
  public void tick() {
    JvmPauses before = pauses;
    pauses = isOn() ? host.pauses() : null;
    if (before != null && pauses != null) {
      long collecting = pauses.collectionMillis() - before.collectionMillis();
      long stopped = pauses.safepointMillis() - before.safepointMillis();
      record(LatencyEvent.COLLECTION, MILLISECONDS.toNanos(collecting));
      // The totals are rounded, so they often differ by a millisecond.
      if (stopped - collecting > 1) {
        record(LatencyEvent.SAFEPOINT, MILLISECONDS.toNanos(stopped - collecting));
      }
    }
  }

  /** Only the events that have had any. */
  public Map<LatencyEvent, Spikes> spikes() {
    return Collections.unmodifiableMap(spikes);
  }

  public void reset(LatencyEvent event) {
    spikes.remove(event);
  }

  private void readThreshold() {
    long millis = settings.get(LATENCY_MONITOR_THRESHOLD);
    thresholdNanos = millis == 0 ? Long.MAX_VALUE : MILLISECONDS.toNanos(millis);
  }
}
