package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class FieldDeadlinesTest extends Scenario {
  private final SimNode node = sim.node("node", "save ''").start();

  /** A pause keeps the node from deleting what has expired. */
  @Test
  void aFieldThatHasExpiredIsNotCountedWhileItWaitsToBeDeleted() {
    node.run("HSET hash stays 1");
    node.run(
        "EVAL",
        "for i = 1, 5000 do redis.call('HSETEX', 'hash', 'PX', 10 + i % 2 * 1e6, 'FIELDS', 1, i, i)"
            + " end",
        0);
    node.run("CLIENT PAUSE 10000 WRITE");
    sim.runFor(500);

    assertThat(node.info("expired_fields")).isEqualTo("0");
    assertThat(node.run("HLEN hash").asLong()).isEqualTo(2501);
  }
}
