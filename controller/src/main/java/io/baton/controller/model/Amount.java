package io.baton.controller.model;

/**
 * What some slots hold.
 *
 * @param cpuMicrosPerSecond measured only for a plan that balances load, and otherwise 0
 */
public record Amount(int slots, long keys, long bytes, long cpuMicrosPerSecond) {
  public static final Amount NONE = new Amount(0, 0, 0, 0);

  public Amount plus(Amount other) {
    return new Amount(
        slots + other.slots,
        keys + other.keys,
        bytes + other.bytes,
        cpuMicrosPerSecond + other.cpuMicrosPerSecond);
  }
}
