package io.baton.verify.bench;

import java.util.Map;

/** What a stall was mostly spent on. */
enum StallCause {
  SAFEPOINT("waiting for a safepoint"),
  COLLECTION("a collection"),
  CORE("waiting for a core"),
  HOLD("a hold"),
  LONG_STEP("a long step"),
  /** As when the hypervisor took the core, or the node waited for its disk. */
  UNKNOWN("none of these");

  /** Shorter stalls are not attributed. */
  static final long MIN_NANOS = 5_000_000;

  private final String label;

  StallCause(String label) {
    this.label = label;
  }

  Metric metric() {
    return new Metric("Stalls over 5 ms from " + label, 0, Metric.Kind.FAULTS);
  }

  /**
   * The cause that explains most of a stall, if that is a third of it at least. A write that was
   * redirected, and that no pause explains, has waited in a hold.
   */
  static StallCause of(long stallNanos, boolean redirected, Map<StallCause, Long> explained) {
    return explained.entrySet().stream()
        .filter(cause -> 3 * cause.getValue() >= stallNanos)
        .filter(cause -> !redirected || cause.getKey() != LONG_STEP)
        .max(Map.Entry.comparingByValue())
        .map(Map.Entry::getKey)
        .orElse(redirected ? HOLD : UNKNOWN);
  }
}
