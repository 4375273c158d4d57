package io.baton.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.protocol.Version;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryUsage;
import java.util.HashMap;
import java.util.Map;
import org.HdrHistogram.AbstractHistogram;
import org.HdrHistogram.HistogramIterationValue;

/**
 * One scrape's figures, for Prometheus. Names get the prefix {@code baton_}, and labels are pairs
 * of name and value.
 */
public final class Metrics {
  public static final String CONTENT_TYPE = PrometheusTextFormatWriter.CONTENT_TYPE;

  private static final String PREFIX = "baton_";
  private static final double[] BOUNDS_SECONDS = {
    1e-6,
    5e-6,
    25e-6,
    1e-4,
    2.5e-4,
    5e-4,
    0.001,
    0.0025,
    0.005,
    0.01,
    0.025,
    0.1,
    0.5,
    2.5,
    10,
    60,
    Double.POSITIVE_INFINITY
  };

  private final Map<String, GaugeSnapshot.Builder> gauges = new HashMap<>();
  private final Map<String, CounterSnapshot.Builder> counters = new HashMap<>();
  private final Map<String, HistogramSnapshot.Builder> histograms = new HashMap<>();

  /** Begins with what every process has: its version, heap and collections. */
  public static Metrics ofProcess() {
    MemoryUsage heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage();
    Metrics metrics =
        new Metrics()
            .gauge("version", "1, with the release as a label.", 1, "version", Version.BATON)
            .gauge(
                "heap_used_bytes",
                "The Java heap in use, garbage included.",
                (double) heap.getUsed())
            .gauge(
                "heap_limit_bytes",
                "What the Java heap may grow to.",
                (double) Runtime.getRuntime().maxMemory());
    for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
      String[] label = {"collector", collector.getName()};
      metrics
          .counter("collections", "Garbage collections.", collector.getCollectionCount(), label)
          .counter(
              "collection_seconds",
              "The time that they took.",
              collector.getCollectionTime() / 1e3,
              label);
    }
    return metrics;
  }

  public Metrics gauge(String name, String help, double value, String... labels) {
    gauges
        .computeIfAbsent(name, _ -> GaugeSnapshot.builder().name(PREFIX + name).help(help))
        .dataPoint(GaugeDataPointSnapshot.builder().value(value).labels(Labels.of(labels)).build());
    return this;
  }

  /** The name gets the suffix {@code _total}. */
  public Metrics counter(String name, String help, long value, String... labels) {
    return counter(name, help, (double) value, labels);
  }

  private Metrics counter(String name, String help, double value, String... labels) {
    counters
        .computeIfAbsent(name, _ -> CounterSnapshot.builder().name(PREFIX + name).help(help))
        .dataPoint(
            CounterDataPointSnapshot.builder().value(value).labels(Labels.of(labels)).build());
    return this;
  }

  /** Takes nanoseconds, and shows seconds. */
  public Metrics durations(String name, String help, AbstractHistogram nanos, String... labels) {
    long[] counts = new long[BOUNDS_SECONDS.length];
    double sum = 0;
    int bucket = 0;
    for (HistogramIterationValue step : nanos.recordedValues()) {
      double seconds = nanos.medianEquivalentValue(step.getValueIteratedTo()) / 1e9;
      while (seconds > BOUNDS_SECONDS[bucket]) {
        bucket++;
      }
      counts[bucket] += step.getCountAtValueIteratedTo();
      sum += seconds * step.getCountAtValueIteratedTo();
    }
    histograms
        .computeIfAbsent(name, _ -> HistogramSnapshot.builder().name(PREFIX + name).help(help))
        .dataPoint(
            HistogramDataPointSnapshot.builder()
                .classicHistogramBuckets(ClassicHistogramBuckets.of(BOUNDS_SECONDS, counts))
                .sum(sum)
                .labels(Labels.of(labels))
                .build());
    return this;
  }

  /** The text that Prometheus reads. */
  @Override
  public String toString() {
    MetricSnapshots.Builder all = MetricSnapshots.builder();
    gauges.values().forEach(gauge -> all.metricSnapshot(gauge.build()));
    counters.values().forEach(counter -> all.metricSnapshot(counter.build()));
    histograms.values().forEach(histogram -> all.metricSnapshot(histogram.build()));
    var text = new ByteArrayOutputStream();
    try {
      PrometheusTextFormatWriter.create().write(text, all.build());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString(UTF_8);
  }
}
