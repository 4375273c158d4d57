package io.baton.verify.sim;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class BusAtScaleTest {
  @Test
  void compactHeartbeatsCostATenthAndDelayNoFailover() throws Exception {
    BusAtScale.Figures classic = new BusAtScale(30, false).run();
    BusAtScale.Figures compact = new BusAtScale(30, true).run();

    assertThat(compact.idleBytesPerSecond()).isLessThan(classic.idleBytesPerSecond() / 10);
    // Ticks are 100 ms apart, and the kill falls anywhere between two.
    assertThat(compact.replacedMillis()).isBetween(2000L, classic.replacedMillis() + 100);
  }
}
