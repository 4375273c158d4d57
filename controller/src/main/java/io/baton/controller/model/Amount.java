package io.baton.controller.model;

import java.util.List;
import java.util.Locale;

/**
 * What some slots hold.
 *
 * @param cpuMicrosPerSecond measured only for a plan that balances load, and otherwise 0
 */
public record Amount(int slots, long keys, long bytes, long cpuMicrosPerSecond) {
  public static final Amount NONE = new Amount(0, 0, 0, 0);

  private static final List<String> UNITS = List.of("KB", "MB", "GB", "TB");

  public Amount plus(Amount other) {
    return new Amount(
        slots + other.slots,
        keys + other.keys,
        bytes + other.bytes,
        cpuMicrosPerSecond + other.cpuMicrosPerSecond);
  }

  /** In powers of 1024, as a directive's kb, mb and gb are. */
  public static String formatBytes(long bytes) {
    int power = Math.min((63 - Long.numberOfLeadingZeros(Math.max(bytes, 1))) / 10, UNITS.size());
    return power == 0
        ? bytes + " B"
        : String.format(
            Locale.ROOT, "%.1f %s", bytes / Math.pow(1024, power), UNITS.get(power - 1));
  }
}
