package io.baton.protocol;

import java.util.List;
import java.util.Locale;

/** Sizes, for people. */
public final class ByteSizes {
  private static final List<String> UNITS = List.of("KB", "MB", "GB", "TB");

  private ByteSizes() {}

  /** In powers of 1024, as a directive's kb, mb and gb are. */
  public static String format(long bytes) {
    int power = Math.min((63 - Long.numberOfLeadingZeros(Math.max(bytes, 1))) / 10, UNITS.size());
    return power == 0
        ? bytes + " B"
        : String.format(
            Locale.ROOT, "%.1f %s", bytes / Math.pow(1024, power), UNITS.get(power - 1));
  }
}
