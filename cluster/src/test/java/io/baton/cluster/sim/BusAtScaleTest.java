package io.baton.cluster.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.baton.cluster.membership.BusCost;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BusAtScaleTest {
  @Test
  void compactHeartbeatsCostATenthAndDelayNoFailover() throws Exception {
    BusAtScale.Figures classic = new BusAtScale(30, false).run();
    BusAtScale.Figures compact = new BusAtScale(30, true).run();

    assertThat(compact.idleBytesPerSecond()).isLessThan(classic.idleBytesPerSecond() / 10);
    // Ticks are 100 ms apart, and the kill falls anywhere between two.
    assertThat(compact.replacedMillis()).isBetween(2000L, classic.replacedMillis() + 100);
  }

  @ParameterizedTest
  @CsvSource({"12, false", "12, true", "50, false", "50, true"})
  void theEstimateAgreesWithTheSimulator(int nodes, boolean compact) throws Exception {
    assertThat(new BusCost(nodes, 15_000, compact).nodeBytesPerSecond())
        .isCloseTo(new BusAtScale(nodes, compact).run().idleBytesPerSecond(), withinPercentage(15));
  }
}
