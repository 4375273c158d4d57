package io.baton.controller.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.controller.model.Job;
import io.baton.controller.model.Pace;
import io.baton.controller.model.Request;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Jobs wait for nodes that have just started, within a bound. */
class StartingNodesTest extends OnStage {
  @Test
  void slotsWaitForANewShardToBeReady() {
    stage.create(3, 0);
    String fresh = stage.newNode();
    stage.node(fresh).setWarm(false);
    long job = stage.start(new Request.AddShard(fresh, null, null), Pace.DEFAULT);
    stage.sim.runFor(15_000);

    assertThat(stage.slots(fresh).isEmpty()).isTrue();
    assertThat(stage.job(job).progress())
        .anyMatch(step -> step.message().endsWith("is not ready: warming_up"));
    stage.node(fresh).setWarm(true);
    assertThat(stage.awaitEnd(job).state()).isEqualTo(Job.Phase.SUCCEEDED);
  }

  @Test
  void aSwitchoverWaitsForItsReplicaButNotForEver() {
    List<String> nodes = stage.create(3, 1);
    nodes.stream()
        .filter(node -> !stage.isPrimary(node))
        .forEach(node -> stage.node(node).setWarm(false));
    long job = stage.start(new Request.Switchover(nodes.getFirst()), Pace.DEFAULT);
    stage.sim.runFor(10_000);

    assertThat(stage.isPrimary(nodes.getFirst())).isTrue();
    assertThat(stage.awaitEnd(job).state()).isEqualTo(Job.Phase.SUCCEEDED);
    assertThat(stage.isPrimary(nodes.getFirst())).isFalse();
  }
}
