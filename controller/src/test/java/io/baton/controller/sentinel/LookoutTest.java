package io.baton.controller.sentinel;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.controller.model.Pace;
import io.baton.controller.model.Request;
import io.baton.controller.model.State;
import io.baton.controller.sim.SimController;
import io.baton.controller.survey.ControllerSession;
import io.baton.node.sim.SimNode;
import io.baton.node.sim.Simulation;
import io.baton.runtime.FaultPoints;
import io.baton.simulator.ClientMachine;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.slf4j.helpers.NOPLogger;

class LookoutTest {
  private final Simulation sim = new Simulation(Long.getLong("baton.seed", 1), Set.of());
  private final SimNode primary = start("primary");
  private final SimNode replica = startReplica("replica");
  private final SimNode sibling = startReplica("sibling");
  private final SimController controller = new SimController(sim, "controller");
  private final ClientMachine machine = sim.clientMachine("sentinel");
  private final List<String> events = new ArrayList<>();
  private final Lookout lookout =
      new Lookout(
          new ControllerSession(
              machine.clock(),
              machine.process(),
              machine::dial,
              sim.random(),
              NOPLogger.NOP_LOGGER,
              new FaultPoints() {}),
          "main",
          (channel, _) -> events.add(channel));

  LookoutTest() {
    sim.pollUntil(
        "both are in step", () -> replica.isInStepWith(primary) && sibling.isInStepWith(primary));
    String plan =
        controller.ask(each -> each.plan(new Request.Adopt(primary.endpoint().toString()))).id();
    controller.ask(each -> each.start(plan, Pace.DEFAULT));
    sim.runUntil("the group is adopted", () -> controller.state().openJobs().isEmpty());
  }

  @AfterEach
  void close() {
    sim.close();
  }

  @Test
  void aSilentReplicaDelaysOnlyTheFirstAnswer() {
    sibling.pause();
    look();
    long began = sim.clock().millis();
    assertThat(look().primary().address()).isEqualTo(primary.endpoint());
    assertThat(sim.clock().millis() - began).isLessThan(50);
  }

  @Test
  void aNewPrimaryThatItCannotReachIsKnownByItsReplicas() {
    look();
    machine.partitionFrom(replica);
    primary.run("FAILOVER TO", replica.address(), SimNode.PORT);
    sim.runFor(1500);

    assertThat(look().primary().address()).isEqualTo(replica.endpoint());
    assertThat(events).containsOnlyOnce("+switch-master");
  }

  @Test
  void aNodeThatWasMadeAPrimaryByHandIsNoReplica() {
    sibling.run("REPLICAOF NO ONE");
    assertThat(look().replicas())
        .map(GroupView.Member::address)
        .containsExactly(replica.endpoint());
  }

  private GroupView look() {
    var asked = new CompletableFuture<State>();
    CompletableFuture<GroupView> view = asked.thenCompose(lookout::look);
    machine.process().runNow(() -> asked.complete(controller.state()));
    sim.runUntil("it has looked", view::isDone);
    return view.join();
  }

  private SimNode start(String name, String... settings) {
    return sim.node(name, "repl-diskless-sync-delay 0", "save ''").configure(settings).start();
  }

  private SimNode startReplica(String name) {
    return start(name, "replicaof " + primary.address() + " " + SimNode.PORT);
  }
}
