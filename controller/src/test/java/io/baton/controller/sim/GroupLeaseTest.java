package io.baton.controller.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.controller.model.Job;
import io.baton.controller.model.Pace;
import io.baton.controller.model.Request;
import io.baton.node.host.NodePoint;
import io.baton.node.sim.SimNode;
import io.baton.runtime.FaultPoint;
import io.baton.simulator.Answer;
import io.baton.simulator.SimClient;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** When the primary of an adopted group may serve, and who may replace it. */
class GroupLeaseTest extends OnStage {
  private static final long FAILOVER_MILLIS = 20_000;

  private final List<SimNode> nodes = new ArrayList<>();
  private final SimNode primary = node();
  private final SimNode replica = replica();

  @Test
  void aReplicaThatHasRestartedEmptyIsNotElected() {
    adopt();
    primary.run("SAVE");
    primary.crash();
    replica.crash();
    replica.start();
    stage.sim.runFor(14_000);
    assertThat(leaders()).isEmpty();

    primary.start();
    awaitInStep(replica, primary);
    assertThat(nodes).allMatch(node -> node.call("GET counter").equals("0"));
  }

  @Test
  void aPrimaryThatHasRestartedEmptyIsNotElectedWhileItsReplicaIsSilent() {
    adopt();
    replica.pause();
    primary.crash();
    primary.start();
    stage.sim.runFor(FAILOVER_MILLIS);
    assertThat(leaders()).isEmpty();

    replica.resume();
    awaitInStep(primary, replica);
    assertThat(nodes).allMatch(node -> node.call("GET counter").equals("0"));
  }

  @Test
  void aPrimaryThatHasRestartedEmptyCopiesAReplicaThatMayNotLead() {
    replica.run("CONFIG SET replica-priority 0");
    adopt();
    primary.crash();
    primary.start();
    stage.sim.runFor(FAILOVER_MILLIS);

    assertThat(primary.call("GET counter")).isEqualTo("0").isEqualTo(replica.call("GET counter"));
    assertThat(leaders()).containsExactly(primary);
  }

  @Test
  void aReplicaThatIsNoMemberDoesNotTakeOver() {
    adopt();
    SimNode outsider = replica();
    outsider.run("CONFIG SET replica-priority 1");
    stage.sim.runFor(1000);
    for (String options : List.of("", " FORCE TIMEOUT 100")) {
      assertThat(primary.call("FAILOVER TO " + outsider.address() + " 6379" + options))
          .contains("adopt the group again");
    }

    primary.terminate();
    stage.sim.runUntil("the primary has stopped", () -> !primary.isUp());
    assertThat(leaders()).containsExactly(replica);
  }

  @Test
  void aPrimaryLeavesTheGroupOfARetiredController() {
    adopt();
    stage.controller.crash();
    replica.run("REPLICAOF NO ONE");
    replica.run("REPLICAOF", primary.address(), SimNode.PORT);
    stage.sim.runFor(FAILOVER_MILLIS);
    assertThat(primary.call("INCR counter")).startsWith("-MASTERDOWN").contains("GROUP LEAD");

    primary.run("REPLICAOF NO ONE");
    stage.sim.runFor(FAILOVER_MILLIS);
    assertThat(primary.call("INCR counter")).isEqualTo("1");
  }

  @Test
  void aPrimaryNeedsNoLeaseUntilAReplicaIsKnownToRenewIt() {
    adopt();
    stage.controller.crash();
    replica.crash();
    primary.run("GROUP LEAD");
    stage.controller.start();
    stage.sim.runFor(FAILOVER_MILLIS);
    assertThat(primary.latestNode().group().status().adopted()).isFalse();

    replica.start();
    stage.sim.runUntil("it is adopted", () -> primary.latestNode().group().status().adopted());
  }

  @Test
  void aLongScriptIsNotSilence() {
    adopt();
    Answer reply =
        connect(primary).send("EVAL", spin(11) + " return redis.call('INCR', 'counter')", 0);
    runSlowly(reply);

    assertThat(reply.text()).isEqualTo("1");
    awaitInStep(replica, primary);
    assertThat(leaders()).containsExactly(primary);
    assertThat(replica.call("GET counter")).isEqualTo("1");
    assertThat(stage.controller.state().jobs()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {2000, 5000, 30_000})
  void aPrimaryThatIsCutOffStopsBeforeItIsReplaced(int timeoutMillis) {
    nodes.forEach(node -> node.run("CONFIG SET group-failover-timeout", timeoutMillis));
    adopt();
    primary.setClockDrift(-40_000);
    List.of(replica, stage.controller).forEach(primary::partitionFrom);
    long cut = stage.sim.clock().millis();

    stage.sim.runFor(timeoutMillis / 2);
    assertThat(primary.call("INCR counter")).isEqualTo("1");
    stage.sim.runUntil("the replica leads", () -> !replica.latestNode().replication().isReplica());

    assertThat(stage.sim.clock().millis() - cut)
        .isBetween(timeoutMillis - 500L, timeoutMillis + 3000L);
    assertThat(primary.call("INCR counter")).startsWith("-MASTERDOWN");
    assertThat(primary.call("GET counter")).startsWith("-MASTERDOWN");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aControllerThatWasDeposedUnawaresRenewsNoLease(boolean paused) {
    adopt();
    if (paused) {
      stage.controller.pause();
    }
    SimController successor = stage.controller.depose(stage.sim, "successor");
    List.of(primary, stage.controller)
        .forEach(cutOff -> List.of(replica, successor).forEach(cutOff::partitionFrom));
    replica.at(NodePoint.LEADING_GROUP).await();
    stage.controller.resume();
    stage.sim.runFor(1000);

    assertThat(replica.call("INCR counter")).isEqualTo("1");
    assertThat(primary.call("INCR counter")).startsWith("-MASTERDOWN");
  }

  @Test
  void theControllersLogRestsWhileAReplicaRenewsTheLease() {
    adopt();
    List<FaultPoint> reached = new ArrayList<>();
    stage.controller.watch(reached::add);

    stage.sim.runFor(FAILOVER_MILLIS);

    assertThat(reached).doesNotContain(SimController.JournalPoint.APPENDING);
  }

  @Test
  void eitherTheControllerOrAReplicaKeepsAPrimaryServing() {
    adopt();
    replica.losePower();
    stage.sim.runFor(FAILOVER_MILLIS);
    assertThat(primary.call("INCR counter")).isEqualTo("1");

    stage.controller.crash();
    stage.sim.runFor(FAILOVER_MILLIS);
    assertThat(primary.call("INCR counter")).startsWith("-MASTERDOWN");

    replica.start();
    stage.sim.runFor(FAILOVER_MILLIS);
    assertThat(primary.call("INCR counter")).isEqualTo("2");
  }

  @Test
  void anOperatorsWordNeedsNoLease() {
    adopt();
    replica.losePower();
    stage.controller.crash();
    stage.sim.runFor(FAILOVER_MILLIS);

    primary.run("GROUP LEAD");
    stage.sim.runFor(FAILOVER_MILLIS);
    assertThat(primary.call("INCR counter")).isEqualTo("1");
  }

  @Test
  void nobodyIsElectedWhileThePrimaryAndAReplicaMayStillHearEachOther() {
    SimNode third = replica();
    adopt();
    for (SimNode hidden : List.of(primary, replica)) {
      List.of(third, stage.controller).forEach(hidden::partitionFrom);
    }
    stage.sim.runFor(FAILOVER_MILLIS);

    assertThat(leaders()).containsExactly(primary);
    assertThat(primary.call("INCR counter")).isEqualTo("1");
  }

  @Test
  void aReplicaThatWasLostEarlierDoesNotStopAFailover() {
    SimNode third = replica();
    adopt();
    replica.losePower();
    stage.sim.runFor(FAILOVER_MILLIS);
    primary.losePower();
    stage.sim.runFor(FAILOVER_MILLIS);

    assertThat(third.call("INCR counter")).isEqualTo("1");
  }

  @Test
  void aPrimaryThatReturnsInTheMiddleOfAnElectionServesAgain() {
    adopt();
    primary.pause();
    stage.controller.at(SimController.JournalPoint.APPENDED).then(stage.controller::crash).await();
    primary.resume();
    stage.sim.runFor(FAILOVER_MILLIS);
    stage.controller.start();
    stage.sim.runFor(FAILOVER_MILLIS);

    assertThat(leaders()).containsExactly(primary);
    stage.controller.crash();
    stage.sim.runFor(FAILOVER_MILLIS);
    assertThat(primary.call("INCR counter")).isEqualTo("1");
  }

  @Test
  void aTargetThatTookOverUnheardKeepsItsWrites() {
    adopt();
    replica.at(NodePoint.TAKING_OVER).then(() -> replica.partitionFrom(primary));
    primary.run("FAILOVER");
    stage.sim.runFor(FAILOVER_MILLIS);
    assertThat(replica.call("INCR counter")).isEqualTo("1");
    assertThat(primary.call("INCR counter")).startsWith("-MASTERDOWN");

    stage.sim.heal();
    awaitInStep(primary, replica);
    assertThat(primary.call("GET counter")).isEqualTo("1");
  }

  @Test
  void sigtermHandsOver() {
    adopt();
    primary.terminate();
    stage.sim.runUntil("the primary has stopped", () -> !primary.isUp());

    assertThat(replica.call("INCR counter")).isEqualTo("1");
    assertThat(stage.controller.state().jobs()).hasSize(1);
  }

  @Test
  void aDrainWaitsForClientsThatComeDirectlyAndNotForReplicatedWrites() {
    adopt();
    SimClient late = connect(primary);
    late.call("CLIENT CAPA redirect");
    long id = stage.start(new Request.Drain(primary.endpoint().toString()), Pace.DEFAULT);
    awaitInStep(primary, replica);

    for (int i = 0; i < 50; i++) {
      assertThat(late.call("GET counter")).startsWith("-REDIRECT");
      stage.sim.runFor(100);
    }
    assertThat(stage.job(id).isOpen()).isTrue();

    for (int i = 0; i < 30; i++) {
      // On a replica too, these look a key up.
      replica.run("COPY counter copy REPLACE");
      replica.run("SET text", i, "GET");
      replica.run("SADD set", i);
      replica.run("SUNIONSTORE union set");
      stage.sim.runFor(100);
    }
    assertThat(stage.job(id).state()).isEqualTo(Job.Phase.SUCCEEDED);
  }

  @Test
  void aTransactionRunsWholeAlthoughTheLeaseEndsInIt() {
    adopt();
    List.of(replica, stage.controller).forEach(primary::partitionFrom);
    stage.controller.crash();
    SimClient client = connect(primary);
    client.call("MULTI");
    client.call("SET first 1");
    client.call("EVAL", spin(6), 0);
    client.call("EVAL", "return redis.call('INCR', 'undeclared')", 0);
    Answer reply = client.send("EXEC");
    runSlowly(reply);

    assertThat(reply.text()).isEqualTo("[OK, (nil), 1]");
    assertThat(client.call("GET first")).startsWith("-MASTERDOWN");
  }

  private static String spin(int seconds) {
    return "local t = os.clock() while os.clock() < t + " + seconds + " do collectgarbage() end";
  }

  /** The primary stands still for most of the time, which spares the test most of a script. */
  private void runSlowly(Answer reply) {
    while (!reply.isDone()) {
      primary.pause();
      stage.sim.runFor(100);
      primary.resume();
      stage.sim.runFor(1);
    }
  }

  private void adopt() {
    primary.run("SET counter 0");
    nodes.stream().skip(1).forEach(node -> awaitInStep(node, primary));
    stage.succeed(new Request.Adopt(primary.endpoint().toString()));
    stage.sim.runFor(1000);
  }

  private void awaitInStep(SimNode follower, SimNode leader) {
    stage.sim.pollUntil(follower + " follows " + leader, () -> follower.isInStepWith(leader));
  }

  private List<SimNode> leaders() {
    return nodes.stream()
        .filter(node -> node.isServing() && node.info("role").equals("master"))
        .toList();
  }

  private SimClient connect(SimNode node) {
    return stage.sim.clientMachine("client").connect(node);
  }

  private SimNode replica() {
    return node("replicaof " + primary.address() + " " + SimNode.PORT);
  }

  private SimNode node(String... settings) {
    String[] all =
        Stream.concat(Stream.of("cluster-enabled no"), Stream.of(settings)).toArray(String[]::new);
    nodes.add(stage.node(stage.newNode(all)));
    return nodes.getLast();
  }
}
