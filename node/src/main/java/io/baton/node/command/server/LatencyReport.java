package io.baton.node.command.server;

import io.baton.node.stats.LatencyEvent;
import io.baton.node.stats.LatencyMonitor;
import io.baton.node.stats.Spikes;
import java.util.LongSummaryStatistics;
import java.util.Map;

/** The latency monitor's findings, for people. */
final class LatencyReport {
  private static final int BAR_COLUMNS = 60;

  private LatencyReport() {}

  static String graph(LatencyEvent event, Spikes spikes, long nowSeconds) {
    LongSummaryStatistics millis =
        spikes.samples().stream().mapToLong(Spikes.Sample::millis).summaryStatistics();
    StringBuilder text =
        new StringBuilder(
            "%s - high %s ms, low %s ms (all time high %s ms)\n"
                .formatted(event.label(), millis.getMax(), millis.getMin(), spikes.maxMillis()));
    for (Spikes.Sample sample : spikes.samples()) {
      String bar = "#".repeat((int) Math.ceilDiv(sample.millis() * BAR_COLUMNS, millis.getMax()));
      text.append(
          "%6s s ago %s %s ms\n"
              .formatted(nowSeconds - sample.unixSeconds(), bar, sample.millis()));
    }
    return text.toString();
  }

  static String diagnosis(LatencyMonitor monitor, long nowSeconds) {
    if (monitor.spikes().isEmpty()) {
      return monitor.isOn()
          ? "No event has reached latency-monitor-threshold.\n"
          : "Latency monitoring is disabled. Turn it on with CONFIG SET latency-monitor-threshold"
              + " <milliseconds>.\n";
    }
    StringBuilder text =
        new StringBuilder("These events have reached latency-monitor-threshold.\n");
    for (Map.Entry<LatencyEvent, Spikes> entry : monitor.spikes().entrySet()) {
      Spikes spikes = entry.getValue();
      text.append(
          "\n%s: count %s, mean %s ms, worst %s ms, latest %s s ago\n  -> %s\n"
              .formatted(
                  entry.getKey().label(),
                  spikes.count(),
                  spikes.totalMillis() / spikes.count(),
                  spikes.maxMillis(),
                  nowSeconds - spikes.samples().getLast().unixSeconds(),
                  entry.getKey().advice()));
    }
    return text.toString();
  }
}
