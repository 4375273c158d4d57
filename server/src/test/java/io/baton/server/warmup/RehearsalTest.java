package io.baton.server.warmup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.slf4j.helpers.NOPLogger;

/** A move or a failover that fails or hangs makes a rehearsal throw. */
class RehearsalTest {
  private static final Programme BRIEF = new Programme(1, 256, 640, 0, 250);

  private final AtomicInteger scenes = new AtomicInteger();

  @Test
  void theDirectorIsAskedBeforeEachPipelineMoveSyncAndFailover() throws Exception {
    Rehearsal.run(NOPLogger.NOP_LOGGER, BRIEF, scenes::incrementAndGet);
    assertThat(scenes).hasValue((7 + 13) + 4 + 1 + 4 + 1);
  }

  @Test
  void aStandalonePrimarySwitchesOverAndBack() throws Exception {
    SwitchoverRehearsal.run(NOPLogger.NOP_LOGGER, Programme.SHORT, scenes::incrementAndGet);
    assertThat(scenes).hasPositiveValue();
  }

  @Test
  void theDirectorCanEndIt() {
    Director impatient =
        () -> {
          throw new CancellationException();
        };
    assertThatThrownBy(() -> Rehearsal.run(NOPLogger.NOP_LOGGER, Programme.SHORT, impatient))
        .isInstanceOf(CancellationException.class);
  }
}
