package io.baton.controller.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.controller.model.Request;
import io.baton.node.sim.SimNode;
import io.baton.node.sim.Simulation;
import io.baton.protocol.peer.InfoFields;
import io.baton.simulator.Answer;
import io.baton.simulator.ClientMachine;
import io.baton.simulator.SimClient;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Synchronous mode under a controller. */
class SyncGroupTest extends OnStage {
  private final Simulation sim = stage.sim;
  private final ClientMachine app = sim.clientMachine("counter");
  private final SimNode primary = start("primary");
  private final SimNode replica =
      start("replica", "replicaof " + primary.address() + " " + SimNode.PORT);

  @Test
  void aKilledPrimaryIsReplacedWithinASecondOnDefaultTimeouts() {
    turnOn();
    primary.crash();
    long began = sim.clock().millis();
    sim.runUntil("the replica leads", () -> !replica.latestNode().replication().isReplica());
    assertThat(replica.call("INCR n")).isEqualTo("2");
    assertThat(sim.clock().millis() - began).isLessThan(700);
    assertThat(InfoFields.parse(replica.call("INFO")).describeSyncProblem("it"))
        .hasValueSatisfying(problem -> assertThat(problem).contains("has no in-sync replica"));

    primary.start();
    awaitInSync(replica);
  }

  @Test
  void aForwardedWriteWaitsForTheReplicasToo() {
    turnOn();
    SimClient client = app.connect(primary);
    client.call("PING");
    stage.succeed(new Request.Switchover(primary.endpoint().toString()));
    assertThat(client.call("INCR n")).isEqualTo("2");
    assertThat(primary.call("GET n")).isEqualTo("2");
    assertThat(replica.info("sync_state")).isEqualTo("in_sync");
  }

  @Test
  void aRollingRestartGivesNoErrorAndKeepsTheMode() {
    turnOn();
    for (SimNode node : List.of(primary, replica)) {
      SimNode successor = node.equals(primary) ? replica : primary;
      SimClient client = app.connect(node);
      client.call("PING");
      node.terminate();
      assertThat(client.call("INCR n")).matches("\\d");
      sim.runUntil("it has stopped", () -> !node.isUp());
      node.start();
      awaitInSync(successor);
    }
    assertThat(primary.call("GET n")).isEqualTo("3");
  }

  @Test
  void withoutTheControllerWritesGoOnUntilAReplicaFallsSilent() {
    turnOn();
    stage.controller.crash();
    sim.runFor(20_000);
    assertThat(primary.call("INCR n")).isEqualTo("2");

    replica.pause();
    assertThat(app.connect(primary).call("INCR n")).isEqualTo(Answer.CLOSED);
    assertThat(primary.call("INCR n")).startsWith("-MASTERDOWN");

    stage.controller.start();
    sim.pollUntil("it goes on alone", () -> primary.info("sync_state").equals("alone"));
    assertThat(primary.call("INCR n")).isEqualTo("4");
  }

  @Test
  void aReplicaThatWasPutOutLeadsOnlyOnAnOperatorsWord() {
    turnOn();
    primary.partitionFrom(replica);
    assertThat(primary.call("INCR n")).isEqualTo("2");
    primary.losePower();
    primary.cutFrom(replica);
    sim.heal();
    primary.start();
    sim.runFor(20_000);
    assertThat(primary.call("GET n")).startsWith("-MASTERDOWN");
    assertThat(replica.info("role")).isEqualTo("slave");

    replica.run("GROUP LEAD");
    assertThat(replica.call("GET n")).isEqualTo("1");
    awaitInSync(replica);
  }

  @Test
  void aPrimaryThatStepsDownInATransactionSendsNoHeldReply() {
    turnOn();
    primary.blockTo(replica);
    SimClient client = app.connect(primary);
    Answer write = client.queue("INCR n");
    List.of("MULTI", "REPLICAOF " + replica.address() + " " + SimNode.PORT, "EXEC")
        .forEach(client::queue);
    client.flush();
    assertThat(write.text()).isEqualTo(Answer.CLOSED);
  }

  @Test
  void adoptingAgainOrSwitchingTheModeOffKeepsTheGroupSound() {
    turnOn();
    stage.succeed(new Request.Adopt(primary.endpoint().toString()));
    assertThat(stage.controller.state().group().inSyncSet().members()).hasSize(2);

    primary.run("CONFIG SET replication-mode async");
    sim.pollUntil("it is off", () -> replica.info("replication_mode").equals("async"));
    primary.crash();
    sim.pollUntil("the replica leads", () -> replica.info("role").equals("master"));
    assertThat(replica.call("INCR n")).isEqualTo("2");
  }

  @Test
  void aShardThatIsAddedToASynchronousClusterIsSynchronous() {
    List<String> nodes = stage.create(3, 1);
    nodes.subList(0, 3).forEach(node -> stage.node(node).run("CONFIG SET replication-mode sync"));
    stage.startLoad(nodes.getFirst());
    List<String> added = List.of(stage.newNode(), stage.newNode());
    stage.succeed(new Request.AddShard(added.getFirst(), added.subList(1, 2), null));
    stage.finishLoad();
    awaitInSync(stage.node(added.getFirst()));
  }

  private void turnOn() {
    sim.pollUntil("the replica is in step", () -> replica.isInStepWith(primary));
    stage.succeed(new Request.Adopt(primary.endpoint().toString()));
    primary.run("CONFIG SET replication-mode sync");
    primary.run("INCR n");
    awaitInSync(primary);
  }

  private void awaitInSync(SimNode leader) {
    sim.pollUntil(
        leader + " has an in-sync replica",
        () -> leader.call("INFO replication").matches("(?s).*role:master.*sync_state:in_sync.*"));
    // By then the controller listens to the replica too.
    sim.runFor(500);
  }

  private SimNode start(String name, String... settings) {
    return sim.node(name, "repl-diskless-sync-delay 0", "save ''").configure(settings).start();
  }
}
