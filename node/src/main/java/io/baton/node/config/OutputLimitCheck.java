package io.baton.node.config;

import io.baton.node.config.OutputLimits.Limit;
import io.baton.runtime.Clock;

/** Judges how far one reader is behind against its class's client-output-buffer-limit. */
public final class OutputLimitCheck {
  private final Clock clock;
  private boolean overSoftLimit;
  private long sinceMillis;

  public OutputLimitCheck(Clock clock) {
    this.clock = clock;
  }

  /** Takes the present figure, and says whether the reader must be disconnected. */
  public boolean breaks(Limit limit, long bytes) {
    boolean wasOver = overSoftLimit;
    overSoftLimit = reaches(limit.softBytes(), bytes);
    if (overSoftLimit && !wasOver) {
      sinceMillis = clock.millis();
    }
    return reaches(limit.hardBytes(), bytes)
        || (overSoftLimit
            && Math.ceilDiv(clock.millis() - sinceMillis, 1000) > limit.softSeconds());
  }

  public boolean isOverSoftLimit() {
    return overSoftLimit;
  }

  public static boolean reaches(long limitBytes, long bytes) {
    return limitBytes > 0 && bytes >= limitBytes;
  }
}
