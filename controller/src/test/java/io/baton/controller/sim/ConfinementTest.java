package io.baton.controller.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.controller.model.Job;
import io.baton.controller.model.Json;
import io.baton.controller.model.Pace;
import io.baton.controller.model.Plan;
import io.baton.controller.model.Request;
import io.baton.controller.model.State;
import io.baton.remote.topology.NodeRef;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A rollback takes machines away while the {@code apply} that would use them is still running. */
class ConfinementTest extends OnStage {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anEarlierApplyCannotUseTheMachinesUntilTheyHaveHadTimeToGo(boolean clustered) {
    List<String> nodes = newNodes(3, clustered);
    var before = new Request.Apply(1, 1, nodes.subList(0, 2));
    var earlier = new Request.Apply(1, 2, nodes);
    stage.apply(before);
    Plan planned = stage.plan(earlier);

    stage.apply(before.ifRemoving(true));

    assertThatThrownBy(
            () ->
                stage.controller.ask(coordinator -> coordinator.start(planned.id(), Pace.DEFAULT)))
        .hasMessageContaining("has run since");
    stage.controller.crash();
    stage.controller.start();
    stage.sim.runFor(110_000);
    assertRefused(earlier, nodes.getLast(), "may be about to go");
    assertThat(stage.plan(before).steps()).isEmpty();

    stage.sim.runFor(10_000);
    stage.apply(earlier);
    assertThat(members()).containsExactlyInAnyOrderElementsOf(nodes);
  }

  @Test
  void aRollbackWaitsForAScaleOutAndTakesItsDataBack() {
    List<String> nodes = newNodes(3, true);
    var before = new Request.Apply(1, 0, nodes.subList(0, 1));
    var earlier = new Request.Apply(3, 0, nodes);
    stage.apply(before);
    stage.fill("key", 200, 1000);
    long firstShard = stage.start(earlier, SLOWLY);
    assertRefused(before.ifRemoving(true), "job " + firstShard + " is running");
    assertThat(stage.awaitEnd(firstShard).state()).isEqualTo(Job.Phase.SUCCEEDED);

    long back = stage.start(before.ifRemoving(true), SLOWLY);
    assertRefused(earlier, "may be about to go");
    assertThat(stage.awaitEnd(back).state()).isEqualTo(Job.Phase.SUCCEEDED);
    assertRefused(earlier, "may be about to go");

    assertThat(stage.plan(before.ifRemoving(true)).steps()).isEmpty();
    assertThat(stage.node(nodes.getFirst()).call("DBSIZE")).isEqualTo("200");
  }

  @Test
  void aRequestThatIsRepeatedLateGetsItsMinuteToo() {
    List<String> nodes = newNodes(2, true);
    var before = new Request.Apply(1, 0, nodes.subList(0, 1));
    stage.apply(before);
    stage.apply(before.ifRemoving(true));
    stage.sim.runFor(100_000);

    stage.apply(before.ifRemoving(true));

    stage.sim.runFor(60_000);
    assertRefused(new Request.Apply(2, 0, nodes), "may be about to go");
  }

  @Test
  void aRollbackToMoreNodesNeedsNoneOfThemAndAdmitsThemAtOnce() {
    List<String> nodes = newNodes(2, true);
    var before = new Request.Apply(2, 0, nodes);
    stage.apply(before);
    stage.apply(new Request.Apply(1, 0, nodes.subList(0, 1), true));
    stage.node(nodes.getLast()).crash();

    stage.apply(before.ifRemoving(true));
    assertThat(members()).containsExactly(nodes.getFirst());

    stage.node(nodes.getLast()).start();
    stage.sim.runFor(1000);
    stage.apply(before);
    assertThat(members()).containsExactlyInAnyOrderElementsOf(nodes);
  }

  @Test
  void aSnapshotKeepsItInAVersionThatOlderControllersRefuse() throws IOException {
    var wanted = new Request.Apply(1, 0, newNodes(1, true));
    stage.apply(wanted);
    stage.apply(wanted.ifRemoving(true));

    byte[] snapshot = Json.writeStored(stage.controller.state());

    assertThat(snapshot).asString().startsWith("{\"version\":5,");
    assertThat(Json.readStored(snapshot, State.class)).isEqualTo(stage.controller.state());
  }

  private List<String> newNodes(int count, boolean clustered) {
    return IntStream.range(0, count)
        .mapToObj(
            i -> stage.newNamedNode("db-" + i, "cluster-enabled " + (clustered ? "yes" : "no")))
        .toList();
  }

  private Stream<String> members() {
    return stage.controller.state().nodes().stream().map(NodeRef::toString);
  }
}
