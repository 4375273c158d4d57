package io.baton.controller.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.controller.model.Job;
import io.baton.controller.model.Pace;
import io.baton.controller.model.Request;
import io.baton.node.host.NodePoint;
import io.baton.node.sim.SimNode;
import io.baton.simulator.Answer;
import io.baton.simulator.SimClient;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The controller with a standalone primary and its replicas. */
class GroupTest extends OnStage {
  private static final long FAILOVER_MILLIS = 20_000;

  private final SimNode primary = node();
  private final SimNode replica = node("replicaof " + primary.endpoint().host() + " 6379");
  private final SimNode sibling = node("replicaof " + primary.endpoint().host() + " 6379");
  private final List<SimNode> nodes = List.of(primary, replica, sibling);

  @BeforeEach
  void adopt() {
    primary.run("SET counter 0");
    stage.sim.pollUntil(
        "the replicas are in step",
        () -> replica.isInStepWith(primary) && sibling.isInStepWith(primary));
    stage.succeed(new Request.Adopt(name(replica)));
  }

  @Test
  void aSwitchoverGoesToTheNamedReplicaOrAwayFromTheNamedPrimary() {
    stage.succeed(new Request.Switchover(name(sibling)));
    assertThat(leaders()).containsExactly(sibling);

    stage.succeed(new Request.Drain(name(primary)));
    stage.succeed(new Request.Switchover(name(sibling)));
    assertThat(leaders()).containsExactly(replica);

    stage.succeed(new Request.Drain(name(replica)));
    assertThat(leaders()).containsExactly(sibling);
    assertRefused(new Request.Switchover(name(sibling)), "no replica can take over", "is drained");
    assertRefused(new Request.Rebalance(null, null), "standalone group");
  }

  @Test
  void anotherGroupIsRefusedWhileThisOneAnswers() {
    assertRefused(new Request.Adopt(name(node())), "already manages the group");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aDeadPrimaryIsReplacedByTheMostAdvancedReplica(boolean first) {
    SimNode ahead = first ? replica : sibling;
    SimNode behind = first ? sibling : replica;
    primary.blockTo(behind);
    primary.run("INCR counter");
    stage.sim.runFor(10);

    primary.losePower();
    stage.sim.runFor(FAILOVER_MILLIS);

    assertThat(leaders()).containsExactly(ahead);
    assertThat(behind.call("GET counter")).isEqualTo("1");
    assertThat(ahead.info("sync_full")).isEqualTo("0");
  }

  @Test
  void aFormerPrimaryThatRestartsTakesNoWriteEvenWithoutTheController() {
    primary.crash();
    stage.sim.runFor(FAILOVER_MILLIS);
    stage.controller.crash();

    primary.start();

    assertThat(primary.call("INCR counter")).startsWith("-READONLY");
    stage.sim.pollUntil("it follows", () -> primary.isInStepWith(leaders().getFirst()));
  }

  @Test
  void aFormerPrimaryThatWasPausedTakesNoWriteThatWaitedForIt() {
    SimClient client = stage.sim.clientMachine("late").connect(primary);
    client.call("PING");
    primary.pause();
    Answer waiting = client.send("INCR counter");
    stage.sim.runFor(FAILOVER_MILLIS);

    primary.resume();

    assertThat(waiting.text()).startsWith("-READONLY");
  }

  @Test
  void aPrimaryThatOnlyTheControllerCannotReachIsLeftAlone() {
    stage.controller.partitionFrom(primary);

    stage.sim.runFor(3 * FAILOVER_MILLIS);

    assertThat(leaders()).containsExactly(primary);
  }

  @Test
  void aPrimaryThatWasCutOffStepsDownWhenThePartitionHeals() {
    List.of(replica, sibling, stage.controller).forEach(primary::partitionFrom);
    stage.sim.runFor(FAILOVER_MILLIS);
    assertThat(leaders()).hasSize(2);
    assertThat(primary.call("INCR counter")).startsWith("-MASTERDOWN");

    stage.sim.heal();
    stage.sim.runFor(2000);

    assertThat(leaders()).hasSize(1).doesNotContain(primary);
  }

  @Test
  void aNodeThatMissedTheLastPrimaryIsNotPromotedWhenThatOneDies() {
    primary.crash();
    stage.sim.runFor(FAILOVER_MILLIS);
    replica.crash();
    sibling.crash();

    primary.start();
    stage.sim.runFor(FAILOVER_MILLIS);

    assertThat(leaders()).isEmpty();
  }

  @Test
  void aRestartedPrimaryWhoseReplicasAreDownWaitsForAnOperator() {
    nodes.forEach(SimNode::crash);
    primary.start();
    stage.sim.runFor(FAILOVER_MILLIS);
    assertThat(leaders()).isEmpty();

    primary.run("GROUP LEAD");
    stage.sim.runFor(FAILOVER_MILLIS);
    assertThat(primary.call("INCR counter")).isEqualTo("1");
  }

  @Test
  void aPrimaryThatDiesInASwitchoverIsStillReplaced() {
    primary.at(NodePoint.ASKING_TO_TAKE_OVER).then(primary::crash);

    long id = stage.start(new Request.Switchover(name(replica)), Pace.DEFAULT);
    Job job = stage.awaitEnd(id);

    assertThat(job.state()).as(job.message()).isEqualTo(Job.Phase.SUCCEEDED);
    assertThat(leaders()).containsExactly(replica);
  }

  private List<SimNode> leaders() {
    return nodes.stream()
        .filter(node -> node.isServing() && node.info("role").equals("master"))
        .toList();
  }

  private SimNode node(String... settings) {
    String[] all =
        Stream.concat(Stream.of("cluster-enabled no"), Stream.of(settings)).toArray(String[]::new);
    return stage.node(stage.newNode(all));
  }

  private static String name(SimNode node) {
    return node.endpoint().toString();
  }
}
