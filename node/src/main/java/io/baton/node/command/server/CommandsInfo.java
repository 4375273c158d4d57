package io.baton.node.command.server;

import static io.baton.node.config.Directives.LATENCY_TRACKING;
import static io.baton.node.config.Directives.LATENCY_TRACKING_INFO_PERCENTILES;
import static java.util.stream.Collectors.joining;

import io.baton.node.call.Command;
import io.baton.node.config.Settings;
import io.baton.node.stats.CommandStats;
import io.baton.node.stats.Stats;
import io.baton.protocol.Doubles;
import io.baton.protocol.command.CommandTable;
import java.util.List;
import java.util.Locale;

/** INFO's sections on each command and each kind of error. */
public record CommandsInfo(Settings settings, Stats stats, CommandTable<Command> commands) {
  void calls(InfoText text) {
    for (Command command : commands.all()) {
      CommandStats stats = command.stats();
      if (stats.calls() + stats.rejections() + stats.failures() > 0) {
        text.add(
            "cmdstat_" + command.spec().name(),
            String.format(
                Locale.ROOT,
                "calls=%d,usec=%d,usec_per_call=%.2f,rejected_calls=%d,failed_calls=%d",
                stats.calls(),
                stats.micros(),
                (double) stats.micros() / Math.max(1, stats.calls()),
                stats.rejections(),
                stats.failures()));
      }
    }
  }

  void errors(InfoText text) {
    stats.errors().forEach((code, count) -> text.add("errorstat_" + code, "count=" + count));
  }

  void latencies(InfoText text) {
    List<Double> percentiles = settings.get(LATENCY_TRACKING_INFO_PERCENTILES);
    if (!settings.get(LATENCY_TRACKING) || percentiles.isEmpty()) {
      return;
    }
    for (Command command : commands.all()) {
      if (command.stats().latencies() != null) {
        text.add(
            "latency_percentiles_usec_" + command.spec().name(),
            percentiles.stream().map(at -> latency(command.stats(), at)).collect(joining(",")));
      }
    }
  }

  private static String latency(CommandStats stats, double percentile) {
    return String.format(
        Locale.ROOT, "p%s=%.3f", Doubles.format(percentile), stats.microsAtPercentile(percentile));
  }
}
