package io.baton.controller.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.controller.model.Event;
import io.baton.controller.model.Event.Kind;
import io.baton.controller.model.Job;
import io.baton.controller.model.Pace;
import io.baton.controller.model.Refusal;
import io.baton.controller.model.Request;
import io.baton.node.sim.SimNode;
import io.baton.protocol.SlotSet;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The controller's record of what has happened. */
class EventsTest extends OnStage {
  private static final long LOOKS_MILLIS = 3000;

  @BeforeEach
  void chronicle() {
    stage.controller.chronicle();
  }

  @Test
  void aFailoverIsToldOnceWithItsCauseAndLoss() {
    List<String> nodes = stage.create(3, 1);
    SimNode primary = stage.node(nodes.getFirst());
    SimNode replica = stage.node(nodes.get(3));
    primary.blockTo(replica);
    primary.run("SET b " + "v".repeat(3000));
    stage.sim.runFor(1100);
    primary.crash();
    assertThat(await(Kind.NODE_FAILED).text()).contains(nodes.getFirst(), "does not answer");
    assertThat(await(Kind.FAILOVER).text())
        .contains(
            nodes.get(3) + " replaced " + nodes.getFirst(), "had stopped answering", "At least 3")
        .containsPattern("after [1-9]\\.\\d s");

    stage.controller.crash();
    stage.controller.start();
    stage.sim.runFor(LOOKS_MILLIS);
    primary.start();
    assertThat(await(Kind.NODE_RETURNED).text()).contains("answers again after");
    assertThat(kinds())
        .containsExactlyInAnyOrder(Kind.JOB, Kind.NODE_FAILED, Kind.FAILOVER, Kind.NODE_RETURNED);
  }

  @Test
  void oneThatHappenedWhileTheControllerWasDownIsToldToo() {
    List<String> nodes = stage.create(3, 1);
    stage.succeed(new Request.SetConfig(Map.of("replication-mode", "sync")));
    stage.sim.runFor(LOOKS_MILLIS);
    stage.controller.crash();
    stage.node(nodes.getFirst()).crash();
    stage.sim.pollUntil("the replica leads", () -> stage.isPrimary(nodes.get(3)));
    stage.controller.start();

    assertThat(await(Kind.FAILOVER).text()).endsWith("No acknowledged write was lost.");
  }

  @Test
  void aGroupsFailoverIsOneEvent() {
    SimNode primary = stage.sim.node("primary").start();
    SimNode replica =
        stage.sim.node("replica", "replicaof " + primary.endpoint().host() + " 6379").start();
    stage.sim.pollUntil("it is in step", () -> replica.isInStepWith(primary));
    stage.succeed(new Request.Adopt(primary.endpoint().toString()));
    primary.crash();

    assertThat(await(Kind.FAILOVER).text())
        .contains("replaced " + primary.endpoint(), "if there were any");
    stage.sim.runFor(LOOKS_MILLIS);
    assertThat(kinds()).containsExactly(Kind.JOB, Kind.NODE_FAILED, Kind.FAILOVER);
  }

  @Test
  void aJobIsToldOnceAndSoIsTheSameChangeByHand() {
    List<String> nodes = stage.create(3, 1);
    stage.sim.runFor(LOOKS_MILLIS);
    stage.succeed(new Request.Move(SlotSet.of(1), nodes.get(1)));
    stage.succeed(new Request.Switchover(nodes.getFirst()));
    stage.succeed(new Request.SetConfig(Map.of("timeout", "60")));
    stage.sim.runFor(LOOKS_MILLIS);
    assertThat(kinds()).containsExactly(Kind.JOB, Kind.MOVE, Kind.SWITCHOVER, Kind.SETTINGS);
    assertThat(await(Kind.MOVE).text()).contains("held for");

    stage.node(nodes.getFirst()).run("CLUSTER FAILOVER");
    stage.sim.runFor(LOOKS_MILLIS);
    stage
        .node(nodes.get(1))
        .run("CLUSTER MIGRATESLOTS SLOTSRANGE 1 1 NODE " + stage.node(nodes.get(2)).id());
    stage.sim.runFor(LOOKS_MILLIS);
    assertThat(kinds()).hasSize(6).endsWith(Kind.SWITCHOVER, Kind.MOVE);
    assertThat(await(Kind.MOVE).text()).startsWith("1 slot moved from " + nodes.get(1));
  }

  @Test
  void aRollingRestartIsOneEntry() {
    List<String> nodes = stage.create(3, 1);
    List<String> order = List.of(nodes.get(3), nodes.getFirst());
    for (String node : order) {
      var place = new Request.Restart("abc", order.indexOf(node) + 1, order.size());
      stage.succeed(new Request.Drain(node, place));
      stage.node(node).crash();
      stage.sim.runFor(LOOKS_MILLIS);
      stage.node(node).start();
      stage.sim.runFor(LOOKS_MILLIS);
      stage.succeed(new Request.Undrain(node, place));
    }
    stage.sim.runFor(LOOKS_MILLIS);

    assertThat(kinds()).containsExactly(Kind.JOB, Kind.RESTART);
    assertThat(Job.list(stage.controller.state().jobs()))
        .hasSize(2)
        .last()
        .extracting(Job.Summary::summary)
        .asString()
        .startsWith("rolling restart, node 2 of 2");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2, 4, 6, 9, 14, 25})
  void aCancelledSwitchoverSaysWhetherItHappened(int millis) {
    List<String> nodes = stage.create(3, 1);
    long id = stage.start(new Request.Switchover(nodes.getFirst()), Pace.DEFAULT);
    stage.sim.runFor(millis);
    try {
      stage.controller.ask(coordinator -> coordinator.cancel(id));
    } catch (Refusal tooLate) {
      assertThat(tooLate.code()).isEqualTo(Refusal.Code.CONFLICT);
    }
    Job job = stage.awaitEnd(id);
    stage.sim.runFor(LOOKS_MILLIS);

    assertThat(job.state())
        .isEqualTo(stage.isPrimary(nodes.get(3)) ? Job.Phase.SUCCEEDED : Job.Phase.CANCELLED);
  }

  private List<Kind> kinds() {
    return stage.controller.state().events().stream().map(Event::kind).toList();
  }

  private Event await(Kind kind) {
    stage.sim.runUntil("there is a " + kind, () -> kinds().contains(kind));
    return stage.controller.state().events().get(kinds().lastIndexOf(kind));
  }
}
