package io.baton.controller.model;

import io.baton.protocol.ByteSizes;
import java.util.Locale;

/** What a plan evens out. */
public enum Measure {
  SLOTS,
  KEYS,
  MEMORY,
  LOAD;

  public long of(Amount amount) {
    return switch (this) {
      case SLOTS -> amount.slots();
      case KEYS -> amount.keys();
      case MEMORY -> amount.bytes();
      case LOAD -> amount.cpuMicrosPerSecond();
    };
  }

  /** A quantity of this measure, with its unit. */
  public String format(long quantity) {
    return switch (this) {
      case SLOTS, KEYS -> String.format(Locale.ROOT, "%,d %s", quantity, this);
      case MEMORY -> ByteSizes.format(quantity);
      case LOAD -> String.format(Locale.ROOT, "%.1f%% of a core", quantity / 1e4);
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
