package io.baton.controller.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.controller.model.Pace;
import io.baton.controller.model.Plan;
import io.baton.controller.model.Request;
import io.baton.controller.model.Step;
import io.baton.protocol.SlotSet;
import io.baton.remote.topology.NodeRef;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MaintenanceTest extends OnStage {
  @Test
  void aMachineIsReplacedUnnoticed() {
    List<String> nodes = new ArrayList<>(stage.create(3, 1));
    stage.startLoad(nodes.getFirst());
    String old = nodes.removeFirst();
    nodes.add(stage.newNode());
    stage.succeed(new Request.AddReplica(nodes.getLast(), old));
    stage.succeed(new Request.Drain(stage.node(old).id().substring(0, 8)));
    assertThat(stage.isPrimary(old)).isFalse();
    assertRefused(new Request.Switchover(old), "is drained");
    stage.succeed(new Request.RemoveNode(old));
    stage.finishLoad();
    stage.assertCalm(nodes);
    assertThat(stage.node(old).call("DBSIZE")).isEqualTo("0");

    // It can come back at once, and goes where it is needed.
    stage.succeed(new Request.RemoveNode(nodes.get(3)));
    stage.succeed(new Request.AddReplica(old, null));
    assertThat(stage.node(old).info("master_host"))
        .isEqualTo(stage.node(nodes.getFirst()).endpoint().host());
  }

  @Test
  void theLastCopyOfAShardIsNotReset() {
    List<String> nodes = stage.create(3, 1);
    stage.call("SET", "b", "the last copy");
    String replica = nodes.get(3);
    long job = stage.start(new Request.RemoveNode(replica), Pace.DEFAULT);
    stage.sim.runFor(500); // It has been forgotten, and lingers.
    stage.node(nodes.getFirst()).crash();

    assertThat(stage.awaitEnd(job).message()).contains("last copy");
    assertThat(stage.node(replica).call("DBSIZE")).isEqualTo("1");
  }

  @Test
  void aReplicaWhosePrimaryIsDownIsNotRemoved() {
    List<String> nodes = stage.create(1, 1);
    stage.node(nodes.getFirst()).crash();

    assertRefused(new Request.RemoveNode(nodes.getLast()), "last copy", "FAILOVER FORCE");
  }

  @Test
  void aSwitchoverGoesThereAndBack() {
    List<String> nodes = stage.create(3, 1);
    stage.startLoad(nodes.getFirst());
    stage.succeed(new Request.Switchover(nodes.get(0)));
    assertThat(stage.isPrimary(nodes.get(3))).isTrue();
    stage.succeed(new Request.Switchover(nodes.get(0)));
    assertThat(stage.isPrimary(nodes.get(0))).isTrue();
    stage.finishLoad();
  }

  @Test
  void aPrimaryWithoutReplicasIsDrainedOfItsSlotsAndGetsThemBack() {
    List<String> nodes = stage.create(3, 0);
    String node = nodes.get(1);
    assertRefused(new Request.Switchover(node), "no replica can take over", "add-replica");
    stage.succeed(new Request.Drain(node));
    assertThat(stage.slots(node).isEmpty()).isTrue();
    assertThat(stage.plan(new Request.Rebalance(null, null)).steps()).isEmpty();
    assertRefused(new Request.Move(SlotSet.of(1), node), "undrain");
    stage.succeed(new Request.Undrain(node));
    assertThat(stage.slots(node).size()).isBetween(5461, 5462);
  }

  @Test
  void createKeepsAShardsNodesAndThePrimariesInDifferentZones() {
    List<String> nodes =
        Stream.of("a", "a", "b", "b", "c", "c")
            .map(zone -> stage.newNode("availability-zone " + zone))
            .toList();
    Plan plan = stage.succeed(new Request.Create(nodes, 1)).plan();
    assertThat(plan.warnings()).isEmpty();
    assertThat(plan.steps())
        .filteredOn(Step.Replicate.class::isInstance)
        .hasSize(3)
        .allMatch(
            step ->
                step instanceof Step.Replicate(NodeRef replica, NodeRef primary)
                    && !zone(replica.toString()).equals(zone(primary.toString())));
    assertThat(nodes.stream().filter(stage::isPrimary).map(this::zone))
        .containsExactlyInAnyOrder("a", "b", "c");
  }

  @Test
  void aClusterFormedByHandIsAdopted() {
    String node = stage.newNode();
    stage.node(node).run("CLUSTER ADDSLOTSRANGE 0 16383");
    stage.succeed(new Request.Adopt(node));
    stage.succeed(new Request.AddShard(stage.newNode(), null, null));
    assertThat(stage.slots(node).size()).isEqualTo(8192);
  }

  private String zone(String node) {
    return stage.node(node).info("availability_zone");
  }
}
