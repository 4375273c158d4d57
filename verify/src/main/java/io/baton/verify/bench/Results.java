package io.baton.verify.bench;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.DoubleStream;

/**
 * A scenario's samples, and their table. Rows keep the order of their first samples, with counts of
 * faults last.
 */
final class Results {
  private static final String ABSENT = "-";

  private final List<Contender> contenders;
  private final Map<Metric, Map<Contender, List<Double>>> rows = new LinkedHashMap<>();

  private final Map<Contender, List<Load.Window<?>>> windows = new EnumMap<>(Contender.class);

  Results(Collection<Contender> contenders) {
    this.contenders = contenders.stream().sorted().toList();
  }

  void add(Contender contender, Metric metric, double sample) {
    rows.computeIfAbsent(metric, _ -> new EnumMap<>(Contender.class))
        .computeIfAbsent(contender, _ -> new ArrayList<>())
        .add(sample);
  }

  /** Offers a period of load for the chart of latency over time. */
  void addTimeline(Contender contender, Load.Window<?> window) {
    windows.computeIfAbsent(contender, _ -> new ArrayList<>()).add(window);
  }

  /** For each server, the period whose worst stall is the median. */
  Map<Contender, List<Writer.Sample>> timelines() {
    Map<Contender, List<Writer.Sample>> typical = new EnumMap<>(Contender.class);
    windows.forEach(
        (contender, all) -> {
          all.sort(Comparator.comparingDouble(Load.Window::worstStallMillis));
          typical.put(contender, all.get(all.size() / 2).samples());
        });
    return typical;
  }

  /** Baton's figure over the better peer's, for each row in which less is better. */
  Map<String, Double> costRatios() {
    Map<String, Double> ratios = new LinkedHashMap<>();
    rows.forEach(
        (metric, samples) ->
            ratio(metric, samples)
                .filter(_ -> metric.kind() == Metric.Kind.COST)
                .ifPresent(ratio -> ratios.put(metric.label(), ratio)));
    return ratios;
  }

  String table() {
    var table = new StringBuilder("| |");
    contenders.forEach(contender -> table.append(' ').append(contender.label()).append(" |"));
    table.append(" Baton / better peer |\n|---|").append("--:|".repeat(contenders.size() + 1));
    rows.entrySet().stream()
        .sorted(Comparator.comparing(row -> row.getKey().kind() == Metric.Kind.FAULTS))
        .forEach(
            row -> {
              Metric metric = row.getKey();
              Map<Contender, List<Double>> samples = row.getValue();
              table.append("\n| ").append(metric.label());
              for (Contender contender : contenders) {
                table
                    .append(" | ")
                    .append(cell(metric, samples.getOrDefault(contender, List.of())));
              }
              String ratio =
                  ratio(metric, samples)
                      .map(r -> String.format(Locale.ROOT, "%.2f", r))
                      .orElse(ABSENT);
              table.append(" | ").append(ratio).append(" |");
            });
    return table.append('\n').toString();
  }

  private static String cell(Metric metric, List<Double> samples) {
    if (samples.isEmpty()) {
      return ABSENT;
    }
    String figure = metric.format(metric.figure(samples));
    if (samples.size() == 1 || metric.kind() == Metric.Kind.FAULTS) {
      return figure;
    }
    return "%s (%s to %s)"
        .formatted(
            figure,
            metric.format(Collections.min(samples)),
            metric.format(Collections.max(samples)));
  }

  private static Optional<Double> ratio(Metric metric, Map<Contender, List<Double>> samples) {
    DoubleStream peers =
        samples.entrySet().stream()
            .filter(entry -> entry.getKey() != Contender.BATON)
            .mapToDouble(entry -> metric.figure(entry.getValue()));
    double better = (metric.kind() == Metric.Kind.RATE ? peers.max() : peers.min()).orElse(0);
    List<Double> baton = samples.get(Contender.BATON);
    return baton == null || better == 0 || metric.kind() == Metric.Kind.FAULTS
        ? Optional.empty()
        : Optional.of(metric.figure(baton) / better);
  }
}
