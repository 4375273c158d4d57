package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.node.sim.SimCluster.Shard;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PausedNodeTest extends Scenario {
  private static final int NODE_TIMEOUT_MILLIS = 4000;

  /** An answer that lay unread renews no lease, and so must not put off the next ping. */
  @Test
  void itServesSoonAfterItResumesEvenIfAPingWasUnderWay() {
    String timeout = "cluster-node-timeout " + NODE_TIMEOUT_MILLIS;
    var cluster =
        new SimCluster(sim, Stream.of("a", "b").map(n -> Shard.of(sim, n, 0, timeout)).toList());
    SimNode paused = cluster.primaries().getFirst();
    cluster.primaries().getLast().setDelay(30);

    // One of these pauses falls between a ping and its answer.
    for (int phase = 0; phase < NODE_TIMEOUT_MILLIS / 2 + 200; phase += 20) {
      sim.runFor(3 * NODE_TIMEOUT_MILLIS + phase);
      paused.pause();
      sim.runFor(NODE_TIMEOUT_MILLIS + 100);
      paused.resume();
      long resumed = sim.clock().millis();

      assertThat(paused.call("SET b value")).isEqualTo("OK");
      assertThat(sim.clock().millis() - resumed).as("phase %d", phase).isLessThan(500);
    }
  }
}
