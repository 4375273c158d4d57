package io.baton.controller.model;

/**
 * When the controller rebalances by itself.
 *
 * @param thresholdPercent how far from its share some shard must be
 * @param cooldownSeconds how long after any job that moved slots it leaves the cluster alone
 */
public record Policy(boolean enabled, Measure by, int thresholdPercent, int cooldownSeconds) {
  public static final Policy OFF = new Policy(false, Measure.MEMORY, 20, 600);

  /** Below this, a cluster that a plan has just balanced could call for another. */
  private static final int MIN_THRESHOLD_PERCENT = 5;

  public Policy {
    Refusal.require(
        thresholdPercent >= MIN_THRESHOLD_PERCENT, "the threshold is at least 5 percent");
    Refusal.require(cooldownSeconds >= 1, "the cool-down is at least 1 second");
  }

  @Override
  public String toString() {
    return enabled
        ? "by %s, beyond %d%%, with a cool-down of %d s"
            .formatted(by, thresholdPercent, cooldownSeconds)
        : "off";
  }
}
