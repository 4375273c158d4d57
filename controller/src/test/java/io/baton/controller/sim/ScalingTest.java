package io.baton.controller.sim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.controller.model.Job;
import io.baton.controller.model.Measure;
import io.baton.controller.model.Pace;
import io.baton.controller.model.Plan;
import io.baton.controller.model.Request;
import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ScalingTest extends OnStage {
  private static final Request BY_MEMORY = new Request.Rebalance(Measure.MEMORY, null);

  @Test
  void aClusterGrowsFromThreeShardsToSixAndShrinksToTwoUnnoticed() {
    List<String> nodes = new ArrayList<>(stage.create(3, 0));
    stage.startLoad(nodes.getFirst());
    while (nodes.size() < 6) {
      nodes.add(stage.newNode());
      Job job = stage.succeed(new Request.AddShard(nodes.getLast(), null, null));
      assertThat(job.progress()).anyMatch(step -> step.holdMicros() > 0);
    }
    assertThat(nodes)
        .allMatch(node -> Math.abs(stage.slots(node).size() - KeySlot.COUNT / 6.0) < 1);
    while (nodes.size() > 2) {
      Plan plan = stage.succeed(new Request.RemoveShard(nodes.removeFirst(), null, false)).plan();
      assertThat(plan.warnings().toString().contains("fewer than three voting"))
          .isEqualTo(nodes.size() == 2);
    }
    stage.finishLoad();
    stage.assertCalm(nodes);
  }

  @Test
  void nodesWithoutConfigOrSlotStatisticsAreManagedAllTheSame() {
    String[] settings = {"rename-command CONFIG ''", "cluster-slot-stats-enabled no"};
    String first = stage.newNode(settings);
    String second = stage.newNode(settings);
    stage.succeed(new Request.Create(List.of(first), 0));
    stage.succeed(new Request.AddShard(second, null, null));

    assertThat(stage.slots(second).size()).isEqualTo(KeySlot.COUNT / 2);
  }

  @Test
  void aFullCacheIsScaledInByEvicting() {
    List<String> nodes = stage.create(2, 0);
    nodes.forEach(
        node -> stage.node(node).run("CONFIG SET maxmemory 3mb maxmemory-policy allkeys-lru"));
    stage.fill("key", 800, 10_000);

    Plan plan = stage.succeed(new Request.RemoveShard(nodes.getFirst(), null, false)).plan();

    assertThat(plan.warnings()).anyMatch(warning -> warning.contains("will evict about"));
    assertThat(stage.slots(nodes.getLast()).size()).isEqualTo(KeySlot.COUNT);
    assertThat(stage.node(nodes.getLast()).info("used_memory"))
        .asLong()
        .isBetween(2L << 20, 3L << 20);
  }

  @Test
  void skewedMemoryIsBalancedOnceAndThenLeftAlone() {
    List<String> nodes = stage.create(4, 0);
    skew();
    Plan plan = stage.succeed(BY_MEMORY).plan();
    assertThat(plan.balance().percentBefore()).isGreaterThan(100);
    assertThat(spreadPercent(nodes)).isLessThan(5);
    assertThat(stage.plan(BY_MEMORY).moved().bytes()).isLessThan(plan.moved().bytes() / 20);
  }

  @Test
  void aSlotThatIsTooBigIsNamed() {
    stage.create(3, 0);
    stage.fill("{b}", 10, 100_000);
    stage.fill("key", 300, 100);
    assertThat(stage.plan(BY_MEMORY).warnings())
        .singleElement()
        .asString()
        .startsWith("slot 3300 is too big");
  }

  @Test
  void weightsAreKeptForLaterPlans() {
    List<String> nodes = stage.create(3, 0);
    stage.succeed(new Request.Rebalance(null, Map.of(nodes.get(0), 2.0, nodes.get(1), 0.0)));
    assertThat(stage.slots(nodes.get(1)).isEmpty()).isTrue();
    assertThat(stage.plan(new Request.Rebalance(null, null)).steps()).isEmpty();
    stage.succeed(new Request.AddShard(stage.newNode(), null, null));
    assertThat(stage.slots(nodes.get(0)).size()).isEqualTo(8192);
  }

  @Test
  void movingToALessDurableShardIsWarnedOf() {
    stage.create(3, 1);
    assertThat(stage.plan(new Request.AddShard(stage.newNode(), null, null)).warnings())
        .singleElement()
        .asString()
        .contains("less durable", "fewer replicas");
  }

  @Test
  void aJobKeepsToItsBandwidthAndItsNumberOfMoves() {
    List<String> nodes = stage.create(3, 0);
    stage.fill("key", 300, 10_000);
    long id = stage.start(new Request.Move(SlotSet.ALL, nodes.getFirst()), new Pace(1, 500_000));
    stage.sim.runFor(1000);
    assertThat(stage.job(id).copiedBytes()).isBetween(400_000L, 700_000L);
    assertThat(stage.node(nodes.getFirst()).jobs()).hasSize(1);
    assertThat(stage.awaitEnd(id).state()).isEqualTo(Job.Phase.SUCCEEDED);
  }

  @Test
  void aCancelledAddShardCanSimplyBeRepeated() {
    stage.create(2, 0);
    stage.fill("key", 300, 10_000);
    var request = new Request.AddShard(stage.newNode(), List.of(stage.newNode()), null);
    long id = stage.start(request, SLOWLY);
    stage.sim.runFor(1500);
    stage.controller.ask(coordinator -> coordinator.cancel(id));
    assertThat(stage.awaitEnd(id).state()).isEqualTo(Job.Phase.CANCELLED);
    stage.succeed(request);
    assertThat(stage.slots(request.primary()).size()).isBetween(5461, 5462);
  }

  @Test
  void automaticRebalancingActsOnceAndWaitsOutItsCoolDown() {
    List<String> nodes = stage.create(4, 0);
    skew();
    stage.sim.runFor(70_000);
    assertThat(stage.controller.state().lastJob()).as("off by default").isEqualTo(1);

    stage.succeed(new Request.AutoRebalance(true, Measure.MEMORY, 20, 200));
    stage.sim.runFor(70_000);
    assertThat(stage.controller.state().lastJob()).isEqualTo(3);
    assertThat(spreadPercent(nodes)).isLessThan(5);

    stage.succeed(
        new Request.Move(stage.slots(nodes.get(1)).filter(slot -> slot % 4 > 0), nodes.get(0)));
    stage.sim.runFor(190_000);
    assertThat(stage.controller.state().lastJob()).as("cooling down").isEqualTo(4);
    stage.sim.runFor(400_000);
    assertThat(stage.controller.state().lastJob()).isEqualTo(5);
  }

  /** Most of the data is in the first shard's slots, and some slots have far more than others. */
  private void skew() {
    for (int i = 0; i < 1500; i++) {
      byte[] key = ("key" + i).getBytes(UTF_8);
      int size = KeySlot.of(key, 0, key.length) >= 4096 ? 500 : i % 40 == 0 ? 200_000 : 10_000;
      stage.call("SET", "key" + i, "v".repeat(size));
    }
  }

  private double spreadPercent(List<String> nodes) {
    stage.sim.runFor(500); // The sources free what they gave away.
    var used =
        nodes.stream()
            .mapToLong(node -> Long.parseLong(stage.node(node).info("used_memory")))
            .summaryStatistics();
    return 100
        * Math.max(used.getMax() / used.getAverage() - 1, 1 - used.getMin() / used.getAverage());
  }
}
