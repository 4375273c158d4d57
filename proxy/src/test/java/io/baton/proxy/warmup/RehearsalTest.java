package io.baton.proxy.warmup;

import static org.assertj.core.api.Assertions.assertThatCode;

import org.junit.jupiter.api.Test;

/** A command that gets an error or no reply makes a rehearsal throw. */
class RehearsalTest {
  @Test
  void everyCommandPassesTheProxy() {
    assertThatCode(Rehearsal::ofProxy).doesNotThrowAnyException();
  }

  @Test
  void everyCommandPassesTheGateway() {
    assertThatCode(Rehearsal::ofGateway).doesNotThrowAnyException();
  }
}
