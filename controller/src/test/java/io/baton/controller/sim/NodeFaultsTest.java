package io.baton.controller.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.cluster.move.JobState.Phase;
import io.baton.controller.model.Job;
import io.baton.controller.model.Plan;
import io.baton.controller.model.Request;
import io.baton.protocol.SlotSet;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Nodes fail while the controller moves the slot of {b} from the first shard to the second. */
class NodeFaultsTest extends OnStage {
  private static final SlotSet SLOT = SlotSet.of(3300);

  private List<String> nodes;

  @ParameterizedTest
  @CsvSource({"0, EXPORTING", "1, IMPORTING", "1, PREPARED", "0, RELEASED", "1, OWNED", "0, DONE"})
  void theMoveOutlivesAFailoverOfEitherShard(int victim, Phase record) {
    long id = startMove(1);
    var node = stage.node(nodes.get(victim));
    node.at(record).then(node::crash).await();
    // A shard does not hand over while a node that could be elected is away.
    stage.sim.pollUntil("its replica leads", () -> stage.isPrimary(nodes.get(3 + victim)));
    node.start();
    stage.sim.pollUntil("it has stepped down", () -> !stage.isPrimary(nodes.get(victim)));
    assertMoved(id, nodes.get(victim == 1 ? 4 : 1));
  }

  @Test
  void aHandoverThatWasRolledBackIsTriedAgain() {
    long id = startMove(0);
    var target = stage.node(nodes.get(1));
    target.at(Phase.PREPARED).then(() -> target.setDelay(150)).await();
    stage.sim.runFor(300);
    target.setDelay(0);
    assertMoved(id, nodes.get(1));
    assertThat(stage.node(nodes.get(0)).jobs().getFirst().number("attempts")).isGreaterThan(1);
  }

  @Test
  void aMoveThatTheNodesRolledBackIsBegunAgain() {
    long id = startMove(0);
    stage.sim.runFor(300);
    stage.node(nodes.get(0)).cutFrom(stage.node(nodes.get(1)));
    assertMoved(id, nodes.get(1));
    assertThat(stage.job(id).progress().getFirst().failures()).isEqualTo(1);
  }

  @Test
  void aTargetThatFillsUpFailsTheJobWithItsReason() {
    long id = startMove(0);
    stage.node(nodes.get(1)).run("CONFIG SET maxmemory 100kb");
    Job job = stage.awaitEnd(id);
    assertThat(job.state()).isEqualTo(Job.Phase.FAILED);
    assertThat(job.message()).contains("rolled back 4 times", "memory");
    stage.assertCalm(nodes);
    assertThat(stage.slots(nodes.get(0)).intersects(SLOT)).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"0, 0, RELEASED", "0, 1, PREPARED", "1, 0, RELEASED"})
  void aMoveWhoseOtherShardIsLostIsSettledAndThatShardRemoved(
      int victim, int trigger, Phase record) {
    long id = startMove(0);
    assertRefused(new Request.Settle("77"), "no node that answers has an open move");
    stage.sim.runFor(300);
    assertRefused(new Request.Settle("" + id), "neither shard is lost");
    String lost = nodes.get(victim);
    String survivor = nodes.get(1 - victim);
    stage.node(nodes.get(trigger)).at(record).then(stage.node(lost)::crash).await();
    stage.sim.runFor(10_000);

    stage.succeed(new Request.Settle("" + id));
    assertThat(stage.slots(survivor).intersects(SLOT)).isTrue();
    stage.awaitEnd(id);
    stage.succeed(new Request.RemoveShard(lost, null, true));
    stage.assertCalm(List.of(survivor, nodes.get(2)));
    stage.sim.runFor(5000);
    assertThat(stage.call("STRLEN {b}7")).isEqualTo("10000");
  }

  @Test
  void aLostShardThatReturnsBeforeThePlanIsStartedIsNotGivenUp() {
    nodes = stage.create(3, 0);
    var lost = stage.node(nodes.getFirst());
    lost.pause();
    stage.sim.runFor(10_000);
    Plan plan = stage.plan(new Request.RemoveShard(nodes.getFirst(), null, true));
    lost.resume();
    stage.sim.runFor(100);

    assertThatThrownBy(
            () -> stage.controller.ask(coordinator -> coordinator.start(plan.id(), SLOWLY)))
        .hasMessageContaining("answers again");
  }

  private long startMove(int replicas) {
    nodes = stage.create(3, replicas);
    stage.fill("{b}", 20, 10_000);
    return stage.start(new Request.Move(SLOT, nodes.get(1)), SLOWLY);
  }

  private void assertMoved(long id, String owner) {
    Job job = stage.awaitEnd(id);
    assertThat(job.state()).as(job.message()).isEqualTo(Job.Phase.SUCCEEDED);
    stage.assertCalm(nodes);
    assertThat(stage.node(owner).call("CLUSTER COUNTKEYSINSLOT", SLOT)).isEqualTo("20");
    assertThat(stage.slots(owner).intersects(SLOT)).isTrue();
  }
}
