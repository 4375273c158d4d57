package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.cluster.model.FailoverPoint;
import io.baton.node.host.NodePoint;
import io.baton.simulator.Moment;
import org.junit.jupiter.api.Test;

/**
 * A cluster's primary fails after a replica that was in sync has dropped its data for a full sync.
 */
class EmptiedReplicaTest extends FailoverScenario {
  private static final int KEYS = 100;

  EmptiedReplicaTest() {
    primary.run("CONFIG SET repl-backlog-size 32kb");
    sibling.crash();
  }

  @Test
  void itIsElectedOnlyOnceItHasLoadedFromDisk() {
    dropData("disabled");
    replica.disk().setDelay(NODE_TIMEOUT_MILLIS);
    Moment standing = replica.at(FailoverPoint.ELECTION_STARTED);

    primary.crash();

    standing.await();
    assertThat(replica.latestNode().isLoading()).isFalse();
    replica.disk().setDelay(0);
    awaitPromotion(replica);
    assertThat(replica.call("DBSIZE")).isEqualTo("" + (KEYS + 1));
  }

  @Test
  void primaryThatRestartsEmptyWaitsForItsLoad() {
    dropData("disabled");
    replica.disk().setDelay(NODE_TIMEOUT_MILLIS);

    primary.crash();
    primary.disk().remove("dump.rdb");
    primary.start();

    sim.pollUntil("it has loaded", () -> replica.info("loading").equals("0"));
    replica.disk().setDelay(0);
    awaitPromotion(replica);
    sim.pollUntil("the old primary follows", () -> primary.isInStepWith(replica));
    assertThat(primary.call("DBSIZE")).isEqualTo("" + (KEYS + 1));
  }

  @Test
  void withoutASnapshotItIsNeverElected() {
    primary.disk().setDelay(100);
    dropData("flush-before-load");

    primary.crash();
    sim.runFor(10 * NODE_TIMEOUT_MILLIS);

    assertThat(leads(replica)).isFalse();
    replica.run("CLUSTER FAILOVER FORCE");
    awaitPromotion(replica);
  }

  private void dropData(String way) {
    replica.run("CONFIG SET repl-diskless-load", way);
    Moment dropped = replica.at(NodePoint.OLD_DATA_DROPPED);
    replica.pause();
    primary.cutFrom(replica);
    sim.runFor(10);
    fill(primary, KEY, KEYS, 10_000);
    replica.resume();
    dropped.await();
  }
}
