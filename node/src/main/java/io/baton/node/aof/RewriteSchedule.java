package io.baton.node.aof;

import static io.baton.node.config.Directives.AUTO_AOF_REWRITE_MIN_SIZE;
import static io.baton.node.config.Directives.AUTO_AOF_REWRITE_PERCENTAGE;

import io.baton.node.config.Settings;
import io.baton.runtime.Clock;

/**
 * When the append-only file is rewritten unasked: after growth, after moves, and after failures.
 */
final class RewriteSchedule {
  private static final long RETRY_MILLIS = 2000;
  private static final int MAX_RETRY_DOUBLINGS = 8;

  /** A rebalance is many moves, and one rewrite at its end is enough. */
  private static final long CALM_AFTER_MOVES_MILLIS = 10_000;

  private static final long NEVER = Long.MAX_VALUE;

  private final Settings settings;
  private final Clock clock;
  private int failures;
  private long retryAtMillis;
  private long calmAtMillis = NEVER;

  /** What {@link #calmAtMillis} was when the running rewrite began. */
  private long calmBeforeRewrite;

  RewriteSchedule(Settings settings, Clock clock) {
    this.settings = settings;
    this.clock = clock;
  }

  boolean hasGrown(long bytes, long bytesAfterRewrite) {
    int percent = settings.get(AUTO_AOF_REWRITE_PERCENTAGE);
    return percent > 0
        && bytes > settings.get(AUTO_AOF_REWRITE_MIN_SIZE)
        && bytes >= bytesAfterRewrite * (1 + percent / 100.0);
  }

  void slotsMoved() {
    calmAtMillis = clock.millis() + CALM_AFTER_MOVES_MILLIS;
  }

  /** Whether the files have records of moves. */
  boolean hasMoves() {
    return calmAtMillis != NEVER;
  }

  boolean isCalmAfterMoves() {
    return clock.millis() >= calmAtMillis;
  }

  /** Whether the running rewrite leaves no record of a move behind. */
  boolean coversMoves() {
    return calmAtMillis == calmBeforeRewrite;
  }

  void began(boolean duringMove) {
    calmBeforeRewrite = duringMove ? NEVER : calmAtMillis;
  }

  void succeeded() {
    if (coversMoves()) {
      calmAtMillis = NEVER;
    }
    forgetFailures();
  }

  void failed(boolean backOff) {
    int doublings = backOff ? Math.min(failures, MAX_RETRY_DOUBLINGS) : 0;
    retryAtMillis = clock.millis() + (RETRY_MILLIS << doublings);
    failures++;
  }

  /** How many rewrites in a row have failed. */
  int failures() {
    return failures;
  }

  void forgetFailures() {
    failures = 0;
  }

  boolean mayRetry() {
    return clock.millis() >= retryAtMillis;
  }

  void retryAtOnce() {
    retryAtMillis = 0;
  }
}
