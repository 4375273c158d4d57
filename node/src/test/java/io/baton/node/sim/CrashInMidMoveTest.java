package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.cluster.move.JobState.Phase;
import io.baton.node.host.NodePoint;
import io.baton.simulator.Moment;
import io.baton.simulator.SimClient;
import java.io.Writer;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CrashInMidMoveTest extends MoveScenario {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void sigtermOnTheSourceHandsTheJobOnWhileTheTargetSavesOrCannot(boolean full) {
    sourceReplica.run("CONFIG SET cluster-replica-no-failover no");
    source.run("SET", KEY, "moved");
    source.run("SET", STAYING, "stays");
    target.run("CONFIG SET save '3600 1' stop-writes-on-bgsave-error no");
    target.disk().setDelay(200);
    startMove();
    awaitState("securing");
    target.disk().setFull(full);
    target.disk().setDelay(full ? 0 : 4000);

    source.terminate();
    source.at(NodePoint.EXITING).await();
    assertThat(sourceReplica.call("APPEND", STAYING, "+")).isEqualTo("6");
    assertThat(sourceReplica.jobs()).singleElement().matches(Job::isOpen);

    target.disk().setFull(false);
    target.disk().setDelay(0);
    source.start();
    awaitCalm();
    assertThat(sourceReplica.jobs().getFirst().state()).isEqualTo("success");
    assertThat(target.call("GET", KEY)).isEqualTo("moved");
  }

  @Test
  void aReplicaThatIsNotInSyncDoesNotTakeOverFromATargetThatIsStillSaving() {
    SimNode newcomer = newNode("newcomer");
    source.run("SET", KEY, "moved");
    target.run("CONFIG SET save '3600 1' stop-writes-on-bgsave-error no");
    target.disk().setDelay(200);
    startMove();
    awaitState("securing");
    // The target can now neither finish the move nor note another replica as in sync.
    target.disk().setFull(true);
    target.run("APPEND", KEY, "+");
    newcomer.run("CLUSTER MEET", target.address(), SimNode.PORT);
    sim.pollUntil(
        "the newcomer has met the target",
        () -> newcomer.call("CLUSTER REPLICATE", cluster.id(target)).equals("OK"));
    sim.pollUntil("it has the data", () -> newcomer.isInStepWith(target));

    newcomer.run("CLUSTER FAILOVER");
    sim.runFor(1000);
    assertThat(newcomer.info("role")).isEqualTo("slave");

    target.disk().setFull(false);
    sim.pollUntil("it leads", () -> newcomer.info("role").equals("master"));
    sim.pollUntil("the move has ended", () -> !job().isOpen());
    assertThat(job().state()).isEqualTo("success");
    assertThat(newcomer.call("GET", KEY)).isEqualTo("moved+");
  }

  private static final List<String> STEPS =
      List.of(
          "IMPORTING/TARGET",
          "EXPORTING/SOURCE",
          "PREPARED/TARGET",
          "RELEASED/SOURCE",
          "OWNED/TARGET",
          "DONE/SOURCE",
          "FORGOTTEN/SOURCE",
          "FORGOTTEN/TARGET");

  static Stream<Arguments> everyStepAndVictim() {
    return STEPS.stream()
        .flatMap(
            step ->
                Stream.of("source", "target", "source|target").map(who -> Arguments.of(step, who)));
  }

  @ParameterizedTest(name = "{1} at {0}")
  @MethodSource("everyStepAndVictim")
  void aCrashAtAnyStepLeavesOneOwnerWithEverySavedKey(String step, String who) {
    List<SimNode> victims =
        cluster.primaries().stream().filter(node -> node.toString().matches(who)).toList();
    cluster
        .primaries()
        .forEach(node -> node.configure("save 3600 1").run("CONFIG SET save '3600 1'"));
    source.run("SET", KEY, "saved");
    source.run("SAVE");
    // Only a crash of the node that acknowledged it may lose this.
    source.run("SET", MOVING + "unsaved", "v");
    Moment crash =
        (step.endsWith("SOURCE") ? source : target)
            .at(Phase.valueOf(step.substring(0, step.indexOf('/'))))
            .then(() -> victims.forEach(SimNode::crash));

    startMove();
    crash.await();
    sim.runFor(50);
    victims.forEach(SimNode::start);
    awaitCalm();

    SimNode other = owner().equals(source) ? target : source;
    assertThat(owner().call("GET", KEY)).isEqualTo("saved");
    assertThat(other.call("GET", KEY)).isEqualTo(movedTo(owner()));
    assertThat(other.call("DBSIZE")).isEqualTo("0");
    if (!victims.contains(source) || owner().equals(target)) {
      assertThat(owner().call("GET", MOVING + "unsaved")).isEqualTo("v");
    }
  }

  @Test
  void aTargetThatDiesDuringTheCopyCostsClientsNothing() {
    var writer = new Writer("INCR " + KEY, 1);
    startSlowMove();

    target.losePower();
    awaitState("failed");
    writer.finish();

    assertThat(source.run("GET", KEY).asLong()).isEqualTo(writer.acknowledged);
    assertThat(target.start().call("DBSIZE")).isEqualTo("0");
    awaitFailure("cluster-node-timeout");
  }

  @Test
  void slotsThatATargetLosesBeforeItIsSafeGoBackToTheSource() {
    source.run("SET", KEY, "v");
    target.at(Phase.OWNED).then(targetReplica::pause);
    startMove();
    awaitState("securing");
    sim.runFor(100);
    assertThat(source.call("GET", KEY)).isEqualTo(movedTo(target));

    target.crash();
    targetReplica.resume();
    target.start();

    awaitFailure("the slots came back to the source");
    assertThat(source.call("GET", KEY)).isEqualTo("v");
  }

  @Test
  void aTargetWhoseClusterFileLagsBehindItsDataFileKeepsTheMovedKeys() {
    source.run("SET", KEY, "v");
    target.run("CONFIG SET save '3600 1'");
    source.at(Phase.DONE).then(() -> target.disk().setFull(true));
    startMove();
    target.at(NodePoint.STATE_FILE_SAVE_FAILED).await();
    target.disk().setFull(false);
    target.run("SAVE");

    target.crash();
    target.start();

    awaitSuccess();
    assertThat(target.call("GET", KEY)).isEqualTo("v");
  }

  @Test
  void aRestartedSourceServesNothingInDoubtUntilTheTargetIsBack() {
    source.run("SET", KEY, "old");
    source.run("SAVE");
    source.at(Phase.RELEASED).then(source::crash);
    startMove();
    target.at(Phase.OWNED).await();
    target.run("SET", KEY, "new");
    target.pause();

    SimClient client = app.connect(source.start());
    assertThat(client.call("INCR", STAYING)).isEqualTo("1");
    assertThat(client.call("GET", KEY)).startsWith("-CLUSTERDOWN");
    target.resume();

    awaitSuccess();
    assertThat(target.call("GET", KEY)).isEqualTo("new");
  }
}
