package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReadinessTest extends MoveScenario {
  @Test
  void aNodeSaysWhatItStillLacks() {
    assertThat(cluster.primaries()).allMatch(node -> node.info("ready").equals("1"));
    assertThat(sourceReplica.info("readiness")).isEqualTo("ready");

    sourceReplica.setWarm(false);
    assertThat(sourceReplica.info("readiness")).isEqualTo("warming_up");
    assertThat(sourceReplica.info("ready")).isEqualTo("0");

    sourceReplica.setWarm(true);
    source.crash();
    sim.pollUntil("it notices", () -> sourceReplica.info("readiness").equals("syncing"));
  }

  @Test
  void aLoneNodeServesBeforeItIsReady() {
    SimNode lone = sim.node("lone", "save ''").start();
    lone.setWarm(false);

    assertThat(lone.call("SET", "key", "value")).isEqualTo("OK");
    assertThat(lone.info("ready")).isEqualTo("0");
  }

  @Test
  void aClusterNodeIsNotReadyUntilItsClusterServes() {
    SimNode outsider = sim.node("outsider", "save ''", "cluster-enabled yes").start();
    assertThat(outsider.info("readiness")).isEqualTo("down");

    outsider.run("CLUSTER ADDSLOTSRANGE 0 16383");
    sim.pollUntil("it is ready", () -> outsider.info("ready").equals("1"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aMoveWaitsUntilBothSidesAreWarm(boolean targetIsCold) {
    SimNode cold = targetIsCold ? target : source;
    source.run("SET", KEY, "value");
    cold.setWarm(false);
    startMove();
    sim.runFor(NODE_TIMEOUT_MILLIS / 2);
    assertThat(cold.jobs().getFirst().message()).isEqualTo("this node is warming up");
    assertThat(source.call("INCR", MOVING + "counter")).isEqualTo("1");

    cold.setWarm(true);
    awaitSuccess();
    assertThat(target.call("MGET", KEY, MOVING + "counter")).contains("value", "1");
  }

  @Test
  void aMoveDoesNotWaitForEver() {
    source.setWarm(false);
    target.setWarm(false);
    startMove();
    awaitSuccess();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aMoveCanBeCancelledWhileItWaits(boolean targetIsCold) {
    SimNode cold = targetIsCold ? target : source;
    source.run("SET", KEY, "value");
    cold.setWarm(false);
    startMove();
    sim.runFor(200);
    source.run("CLUSTER CANCELSLOTMIGRATIONS");
    cold.setWarm(true);

    assertThat(awaitEnd().state()).isEqualTo("cancelled");
    assertThat(source.call("GET", KEY)).isEqualTo("value");
    assertThat(target.call("DBSIZE")).isEqualTo("0");
  }

  @Test
  void anEmergencyFailoverDoesNotWait() {
    sourceReplica.run("CONFIG SET cluster-replica-no-failover no");
    sourceReplica.setWarm(false);
    source.crash();
    sim.pollUntil("it leads", () -> sourceReplica.info("role").equals("master"));

    assertThat(sourceReplica.info("readiness")).isEqualTo("warming_up");
  }
}
