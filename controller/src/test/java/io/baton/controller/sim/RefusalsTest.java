package io.baton.controller.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.controller.model.Job;
import io.baton.controller.model.Pace;
import io.baton.controller.model.Plan;
import io.baton.controller.model.Request;
import io.baton.protocol.SlotSet;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RefusalsTest extends OnStage {
  private static final Request REBALANCE = new Request.Rebalance(null, null);

  @Test
  void nothingIsDoneBeforeThereIsACluster() {
    assertRefused(REBALANCE, "manages no cluster", "create");
    assertRefused(new Request.Adopt(stage.newNode()), "no cluster that serves slots");
    String node = stage.newNode();
    assertRefused(new Request.Create(List.of(node, node), 0), "named twice");
  }

  @Test
  void onlyAnEmptyLoneNodeMayJoin() {
    List<String> nodes = stage.create(2, 0);
    String dead = stage.newNode();
    stage.node(dead).crash();
    assertRefused(addShard(dead), dead, "does not answer");
    assertRefused(addShard(stage.newNode("cluster-enabled no")), "--cluster-enabled yes");
    assertRefused(addShard("nonsense"), "neither HOST:PORT");
    assertRefused(addShard(nodes.getFirst()), "already belongs");

    String used = stage.newNode();
    stage.node(used).run("CLUSTER ADDSLOTSRANGE 0 16383");
    stage.node(used).run("SET key value");
    assertRefused(addShard(used), "not empty", "1 keys", "FLUSHALL");
    assertRefused(new Request.Adopt(used), "already manages");

    String stranger = stage.newNode();
    meet(stranger, used);
    assertRefused(addShard(stranger), "another cluster");
    assertRefused(new Request.Drain(stranger), "not in this cluster");
    assertRefused(new Request.Create(List.of(stage.newNode()), 0), "already manages");
    stage.assertCalm(nodes);
  }

  @Test
  void aNodeThatJoinedAnotherClusterAfterThePlanIsNotMerged() {
    List<String> nodes = stage.create(2, 0);
    String node = stage.newNode();
    Plan plan = stage.plan(addShard(node));
    meet(node, stage.newNode());
    Job job = stage.awaitEnd(start(plan).id());
    assertThat(job.message()).contains("not in this cluster");
    stage.assertCalm(nodes);
  }

  @Test
  void aTargetWithoutRoomIsRefused() {
    stage.create(2, 0);
    stage.fill("key", 300, 10_000);
    assertRefused(addShard(stage.newNode("maxmemory 500kb")), "has no room", "maxmemory");
    assertRefused(new Request.AddReplica(stage.newNode("maxmemory 500kb"), null), "has no room");
  }

  @Test
  void soIsOneWhosePolicyFindsTooLittleToEvict() {
    stage.create(2, 0);
    stage.fill("key", 300, 10_000);
    assertRefused(
        addShard(stage.newNode("maxmemory 500kb", "maxmemory-policy volatile-lru")), "has no room");
  }

  @Test
  void aSilentReplicaIsNamedBeforeItCanStallAHandover() {
    List<String> nodes = stage.create(2, 1);
    stage.node(nodes.get(2)).crash();
    assertRefused(new Request.Move(SlotSet.of(1), nodes.get(1)), nodes.get(2), "remove-node");
    stage.succeed(new Request.RemoveNode(nodes.get(2)));
    stage.succeed(new Request.Move(SlotSet.of(1), nodes.get(1)));
  }

  @Test
  void theLastShardAndAPrimaryCannotBeRemoved() {
    List<String> nodes = stage.create(1, 1);
    assertRefused(new Request.RemoveShard(nodes.getFirst(), null, false), "no shard is left");
    assertRefused(new Request.RemoveShard(nodes.getFirst(), null, true), "is not lost");
    assertRefused(new Request.RemoveNode(nodes.getFirst()), "is a primary", "drain");
    assertRefused(new Request.Rebalance(null, Map.of(nodes.getFirst(), 0.0)), "no shard is left");
  }

  @Test
  void aRequestMayRunBesideAJobOnlyOnOtherShards() {
    List<String> nodes = stage.create(3, 0);
    stage.fill("{b}", 20, 50_000);
    long id = stage.start(new Request.Move(SlotSet.of(3300), nodes.get(1)), SLOWLY);
    assertRefused(REBALANCE, "conflicts with job " + id, "cancel " + id);
    assertRefused(
        new Request.AddReplica(stage.newNode(), nodes.get(1)), "conflicts with job " + id);
    stage.succeed(new Request.AddReplica(stage.newNode(), nodes.get(2)));
    assertThat(stage.job(id).isOpen()).isTrue();
    assertThat(stage.awaitEnd(id).state()).isEqualTo(Job.Phase.SUCCEEDED);
    assertThatThrownBy(() -> stage.controller.ask(coordinator -> coordinator.cancel(id)))
        .hasMessageContaining("already succeeded");
  }

  @Test
  void aPlanStartsOnceAndOnlyWhileItStillSuitsTheCluster() {
    List<String> nodes = stage.create(2, 0);
    Plan first = stage.plan(new Request.Move(SlotSet.of(1), nodes.get(1)));
    Plan second = stage.plan(new Request.Move(SlotSet.of(2), nodes.get(1)));
    Job job = stage.awaitEnd(start(first).id());
    assertThat(start(first).id()).isEqualTo(job.id());
    assertThatThrownBy(() -> start(second)).hasMessageContaining("has run since");

    Plan third = stage.plan(new Request.Move(SlotSet.of(2), nodes.get(1)));
    stage.fill("{b}", 20, 50_000);
    stage.node(nodes.get(0)).run("CONFIG SET slot-migration-max-bandwidth 1mb");
    stage
        .node(nodes.get(0))
        .run("CLUSTER MIGRATESLOTS SLOTSRANGE 3300 3300 NODE", stage.node(nodes.get(1)).id());
    assertRefused(new Request.Move(SlotSet.of(2), nodes.get(1)), "CANCELSLOTMIGRATIONS");
    stage.assertCalm(nodes);
    assertThatThrownBy(() -> start(third)).hasMessageContaining("have changed since");
  }

  private Job start(Plan plan) {
    return stage.controller.ask(coordinator -> coordinator.start(plan.id(), Pace.DEFAULT));
  }

  private void meet(String node, String other) {
    stage.node(node).run("CLUSTER MEET " + other.replace(':', ' '));
    stage.sim.runFor(200);
  }

  private static Request addShard(String node) {
    return new Request.AddShard(node, null, null);
  }
}
