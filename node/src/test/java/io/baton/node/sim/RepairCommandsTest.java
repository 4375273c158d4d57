package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** DELSLOTS, FLUSHSLOTS, BUMPEPOCH and RESET. */
class RepairCommandsTest extends MoveScenario {
  @Test
  void ownerGivesSlotsUp() {
    assertThat(source.call("CLUSTER DELSLOTS 1 1"))
        .isEqualTo("-ERR Slot 1 specified multiple times");
    source.run("CLUSTER DELSLOTSRANGE 0 9 20 29");
    assertThat(source.call("CLUSTER DELSLOTS 10 9")).isEqualTo("-ERR Slot 9 is already unassigned");
    assertThat(source.call("CLUSTER NODES")).contains(" 10-19 30-8191");

    source.run("CLUSTER ADDSLOTSRANGE 0 9 20 29");
    source.run("SET", KEY, "value");
    assertThat(source.call("CLUSTER FLUSHSLOTS")).contains("DB must be empty");
    source.run("DEL", KEY);
    source.run("CLUSTER FLUSHSLOTS");
    assertThat(source.call("CLUSTER INFO")).contains("cluster_slots_assigned:8192");
  }

  @Test
  void anothersSlotReturnsWithItsNextHeartbeat() {
    target.run("CLUSTER DELSLOTS", SLOT);
    assertThat(target.call("GET", KEY)).isEqualTo("-CLUSTERDOWN Hash slot not served");
    awaitCalm();
    assertThat(target.call("GET", KEY)).isEqualTo(movedTo(source));
  }

  @Test
  void epochIsBumpedOnlyIfAnotherIsAsHigh() {
    String bumped = source.call("CLUSTER BUMPEPOCH");
    assertThat(bumped).startsWith("BUMPED ");
    assertThat(source.call("CLUSTER BUMPEPOCH")).isEqualTo(bumped.replace("BUMPED", "STILL"));
    sim.runFor(100);
    assertThat(target.call("CLUSTER BUMPEPOCH")).startsWith("BUMPED ").isNotEqualTo(bumped);
    assertThat(sourceReplica.call("CLUSTER BUMPEPOCH")).startsWith("-ERR");
  }

  @Test
  void slotIsTakenByDecreeAsTheFixToolDoesItEvenWhileAReplicaIsSlow() {
    int slot = (int) source.run("CLUSTER KEYSLOT", TARGETS_OWN).asLong();
    source.run("CLUSTER SETSLOT", slot, "IMPORTING", cluster.id(target));
    source.run("ASKING");
    source.run("SET", TARGETS_OWN, "value");
    sourceReplica.pause();
    source.run("MULTI");
    source.run("CLUSTER DELSLOTS", slot);
    source.run("CLUSTER ADDSLOTS", slot);
    source.run("CLUSTER SETSLOT", slot, "STABLE");
    source.run("CLUSTER BUMPEPOCH");
    assertThat(source.call("EXEC")).startsWith("[OK, OK, OK, BUMPED ");
    sim.runFor(NODE_TIMEOUT_MILLIS * 3 / 4);
    sourceReplica.resume();

    sim.pollUntil("it has the slot", () -> target.call("GET", TARGETS_OWN).startsWith("-MOVED"));
    assertThat(source.call("GET", TARGETS_OWN)).isEqualTo("value");
  }

  @Test
  void resetLeavesAnEmptyPrimaryThatKnowsNobody() {
    source.run("SET", KEY, "value");
    awaitCalm();
    assertThat(source.call("CLUSTER RESET")).contains("containing keys");

    sourceReplica.run("CLUSTER RESET");
    sim.runFor(NODE_TIMEOUT_MILLIS);
    assertThat(sourceReplica.call("DBSIZE")).isEqualTo("0");
    assertThat(sourceReplica.call("CLUSTER NODES"))
        .hasLineCount(1)
        .startsWith(cluster.id(sourceReplica))
        .contains("myself,master");
    assertThat(sourceReplica.call("CLUSTER INFO"))
        .contains("cluster_slots_assigned:0")
        .doesNotContain("cluster_current_epoch:0");
  }

  @Test
  void hardResetMakesANewNodeThatCanJoinAgain() {
    target.run("CLUSTER RESET HARD");
    String id = target.id();
    assertThat(id).isNotEqualTo(cluster.id(target));
    assertThat(target.call("CLUSTER INFO"))
        .contains("cluster_current_epoch:0", "cluster_my_epoch:0", "cluster_known_nodes:1");

    target.run("CLUSTER MEET", source.address(), source.endpoint().port());
    sim.pollUntil("it has joined", () -> source.call("CLUSTER NODES").contains(id));
    sim.runFor(100);
    target.crash();
    assertThat(target.start().id()).isEqualTo(id);
  }
}
