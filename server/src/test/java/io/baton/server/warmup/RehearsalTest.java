package io.baton.server.warmup;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.slf4j.helpers.NOPLogger;

class RehearsalTest {
  /** A move that fails or hangs makes the rehearsal throw. */
  @Test
  void movesSlotsOutAndBackUntilItIsNoLongerWanted() throws Exception {
    var asked = new AtomicInteger();

    Rehearsal.run(NOPLogger.NOP_LOGGER, Programme.SHORT, () -> asked.incrementAndGet() <= 1);

    assertThat(asked).hasValue(2);
  }

  @Test
  void switchesAPrimaryOverAndBackUntilItIsNoLongerWanted() throws Exception {
    var asked = new AtomicInteger();

    SwitchoverRehearsal.run(
        NOPLogger.NOP_LOGGER, Programme.SHORT, () -> asked.incrementAndGet() <= 1);

    assertThat(asked).hasValue(2);
  }
}
