package io.baton.verify.bench;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.DoubleStream;

/** A scenario's samples, and their table. Rows keep the order of their first samples. */
final class Results {
  private static final String ABSENT = "-";

  private final List<Contender> contenders;
  private final Map<Metric, Map<Contender, List<Double>>> rows = new LinkedHashMap<>();

  Results(Collection<Contender> contenders) {
    this.contenders = contenders.stream().sorted().toList();
  }

  void add(Contender contender, Metric metric, double sample) {
    rows.computeIfAbsent(metric, _ -> new EnumMap<>(Contender.class))
        .computeIfAbsent(contender, _ -> new ArrayList<>())
        .add(sample);
  }

  String table() {
    var table = new StringBuilder("| |");
    contenders.forEach(contender -> table.append(' ').append(contender.label()).append(" |"));
    table.append(" Baton / better peer |\n|---|").append("--:|".repeat(contenders.size() + 1));
    rows.forEach(
        (metric, samples) -> {
          table.append("\n| ").append(metric.label());
          for (Contender contender : contenders) {
            table.append(" | ").append(cell(metric, samples.getOrDefault(contender, List.of())));
          }
          table.append(" | ").append(ratio(metric, samples)).append(" |");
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

  private static String ratio(Metric metric, Map<Contender, List<Double>> samples) {
    DoubleStream peers =
        samples.entrySet().stream()
            .filter(entry -> entry.getKey() != Contender.BATON)
            .mapToDouble(entry -> metric.figure(entry.getValue()));
    double better = (metric.kind() == Metric.Kind.RATE ? peers.max() : peers.min()).orElse(0);
    List<Double> baton = samples.get(Contender.BATON);
    return baton == null || better == 0
        ? ABSENT
        : String.format(Locale.ROOT, "%.2f", metric.figure(baton) / better);
  }
}
