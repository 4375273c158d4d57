package io.baton.verify.bench;

import java.util.List;
import java.util.Locale;

/**
 * A row of a table: its heading with the unit, its decimals, and how its samples become a figure.
 */
record Metric(String label, int decimals, Kind kind) {
  static final Metric CLIENT_ERRORS = new Metric("Client errors", 0, Kind.FAULTS);

  enum Kind {
    /** The median, where less is better. */
    COST,
    /** The median, where more is better. */
    RATE,
    /** The sum, which should be zero. */
    FAULTS
  }

  static Metric cost(String label, int decimals) {
    return new Metric(label, decimals, Kind.COST);
  }

  double figure(List<Double> samples) {
    double[] sorted = samples.stream().mapToDouble(Double::doubleValue).sorted().toArray();
    return switch (kind) {
      case COST, RATE -> (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
      case FAULTS -> samples.stream().mapToDouble(Double::doubleValue).sum();
    };
  }

  String format(double value) {
    return String.format(Locale.ROOT, "%,." + decimals + "f", value);
  }
}
