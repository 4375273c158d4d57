package io.baton.verify.bench;

import static io.baton.verify.bench.StallCause.COLLECTION;
import static io.baton.verify.bench.StallCause.CORE;
import static io.baton.verify.bench.StallCause.HOLD;
import static io.baton.verify.bench.StallCause.LONG_STEP;
import static io.baton.verify.bench.StallCause.SAFEPOINT;
import static io.baton.verify.bench.StallCause.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StallCauseTest {
  private static final long MILLI = 1_000_000;

  @Test
  void aPauseIsSplitIntoReachingItsSafepointAndCollecting() {
    var pauses =
        new Safepoints(
            List.of(
                "[100000000ns] Safepoint \"SerialCollectForAllocation\", Time since last: 5 ns,"
                    + " Reaching safepoint: 3000000 ns, At safepoint: 6990000 ns, Leaving"
                    + " safepoint: 10000 ns, Total: 10000000 ns, Threads: 1 runnable, 12 total"));

    assertThat(pauses.nanosWithin(SAFEPOINT, 0, 200 * MILLI)).isEqualTo(3 * MILLI);
    assertThat(pauses.nanosWithin(COLLECTION, 0, 95 * MILLI)).isEqualTo(2 * MILLI);
  }

  @Test
  void aStallGoesToWhatExplainsMostOfIt() {
    assertThat(StallCause.of(9, false, Map.of(CORE, 4L, LONG_STEP, 5L))).isEqualTo(LONG_STEP);
    assertThat(StallCause.of(9, true, Map.of(CORE, 4L, LONG_STEP, 5L))).isEqualTo(CORE);
    assertThat(StallCause.of(9, true, Map.of(CORE, 1L, LONG_STEP, 5L))).isEqualTo(HOLD);
    assertThat(StallCause.of(9, false, Map.of(CORE, 1L))).isEqualTo(UNKNOWN);
  }
}
