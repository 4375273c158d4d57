package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.node.host.NodePoint;
import io.baton.simulator.Moment;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A standalone primary restarts empty while its replica loads a full sync from disk. */
class EmptiedMemberTest extends GroupScenario {
  private static final int KEYS = 100;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theDataSurvives(boolean inGroup) {
    if (inGroup) {
      switchOver(primary, replica);
      switchOver(replica, primary);
    }
    sibling.crash();
    primary.run("CONFIG SET repl-backlog-size 32kb");
    replica.run("CONFIG SET repl-diskless-load disabled");
    Moment dropped = replica.at(NodePoint.OLD_DATA_DROPPED);
    replica.pause();
    primary.cutFrom(replica);
    sim.runFor(10);
    fill(primary, "key", KEYS, 10_000);
    replica.resume();
    dropped.await();
    replica.disk().setDelay(1000);

    primary.crash();
    primary.launch();
    sibling.launch();
    sim.runFor(500);
    assertThat(replica.call("INFO")).contains("loading:1", "role:slave");
    sim.pollUntil("it has loaded", () -> replica.info("loading").equals("0"));
    replica.disk().setDelay(0);

    sim.pollUntil(
        "all have the data",
        () -> nodes.stream().allMatch(node -> node.call("DBSIZE").equals("" + (KEYS + 1))));
    assertThat(awaitLeader().call("INCR counter")).isEqualTo("1");
  }
}
