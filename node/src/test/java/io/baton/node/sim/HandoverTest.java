package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.cluster.move.JobState.Phase;
import io.baton.node.host.NodePoint;
import io.baton.simulator.Answer;
import io.baton.simulator.Moment;
import io.baton.simulator.SimClient;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The hold, and what may go wrong around it short of a crash. */
class HandoverTest extends MoveScenario {
  @Test
  void aBusyClientSeesOnlyMovedAndNoWriteIsLostOrDoubled() {
    var writer = new Writer("INCR " + KEY, 8);
    sim.runFor(10);

    startMove();
    awaitState("success");
    writer.finish();

    assertThat(target.run("GET", KEY).asLong()).isEqualTo(writer.acknowledged);
    assertThat(job().number("attempts")).isEqualTo(1);
    assertThat(job().number("hold_usec")).isBetween(1L, 10_000L);
  }

  @Test
  void aHoldThatTimesOutRollsBackUnseenAndIsTriedAgain() {
    Moment rollback = source.at(NodePoint.HANDOVER_ROLLED_BACK);
    stopInTheHold();
    Answer held = app.connect(source).send("INCR", KEY);

    sim.runFor(50);
    assertThat(held.isDone()).isFalse();
    rollback.await();
    assertThat(held.text()).isEqualTo("1");
    sim.heal();

    awaitSuccess();
    assertThat(target.call("GET", KEY)).isEqualTo("1");
    assertThat(job().number("attempts")).isGreaterThan(1);
  }

  @Test
  void aJobWhoseHoldsAllTimeOutFailsWithAReason() {
    target.readRecords(
        record -> {
          if (record.phase() == Phase.PREPARED) {
            target.pause();
            sim.afterMicros(150_000, target::resume);
          }
        });

    startMove();

    awaitFailure("did not prepare within slot-migration-max-hold");
  }

  @Test
  void otherSlotsAreServedDuringAHoldAndSoAreReadsOfTheHeldOnes() {
    source.run("SET", KEY, "v");
    stopInTheHold();

    assertThat(app.connect(source).call("INCR", STAYING)).isEqualTo("1");
    assertThat(app.connect(target).call("INCR", TARGETS_OWN)).isEqualTo("1");
    assertThat(app.connect(source).call("GET", KEY)).isEqualTo("v");
    assertThat(job().state()).isEqualTo("holding");
  }

  @Test
  void aHoldInMidPipelineKeepsTheOrderAndRunsOrRedirectsEachCommand() {
    source.run("CONFIG SET slot-migration-max-hold 1000");
    stopInTheHold();
    SimClient client = app.connect(source);
    List<Answer> answers =
        List.of(
            client.queue("INCR", STAYING),
            client.queue("INCR", KEY),
            client.queue("INCR", STAYING),
            client.send("GET", KEY));

    sim.runFor(20);
    assertThat(answers).map(Answer::isDone).containsExactly(true, false, false, false);
    assertThat(source.call("GET", STAYING)).isEqualTo("1");
    sim.heal();

    assertThat(answers)
        .map(Answer::text)
        .containsExactly("1", movedTo(target), "2", movedTo(target));
    assertThat(target.call("GET", KEY)).isEqualTo(Answer.NIL);
  }

  @Test
  void aSourceThatHasReleasedNeverResumesHoweverLongTheTargetsAnswerIsLost() {
    source.at(Phase.RELEASED).then(this::hideTargetFromSourceShard);
    startMove();
    target.at(Phase.OWNED).await();
    assertThat(target.call("INCR", KEY)).isEqualTo("1");
    SimClient client = app.connect(source);

    Answer held = client.send("INCR", KEY);
    sim.runFor(NODE_TIMEOUT_MILLIS - 100);
    assertThat(held.isDone()).isFalse();
    assertThat(held.text()).startsWith("-CLUSTERDOWN");
    source.cutFrom(target);
    sim.runFor(10 * NODE_TIMEOUT_MILLIS);
    assertThat(client.call("GET", KEY)).startsWith("-CLUSTERDOWN");
    assertThat(client.call("INCR", STAYING)).isEqualTo("1");
    assertThat(job().message()).contains("cannot settle with node " + cluster.id(target));
    sim.heal();

    awaitSuccess();
    assertThat(target.call("GET", KEY)).isEqualTo("1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"EXPORTING", "PREPARED", "RELEASED", "OWNED", "DONE"})
  void aLinkThatBreaksAtAnyStepCostsClientsNothing(Phase record) {
    var writer = new Writer("INCR " + KEY, 4);
    cluster.primaries().forEach(node -> node.at(record).then(() -> source.cutFrom(target)));

    startMove();
    sim.pollUntil("the job has ended", () -> !job().isOpen());
    writer.finish();
    awaitCalm();

    assertThat(owner())
        .isEqualTo(record == Phase.EXPORTING || record == Phase.PREPARED ? source : target);
    assertThat(owner().run("GET", KEY).asLong()).isEqualTo(writer.acknowledged);
  }

  @Test
  void aCancelInTheHoldLetsTheHeldWritesRun() {
    stopInTheHold();
    Answer held = app.connect(source).send("INCR", KEY);
    sim.runFor(10);

    source.run("CLUSTER CANCELSLOTMIGRATIONS");

    assertThat(held.text()).isEqualTo("1");
    sim.heal();
    assertThat(awaitEnd().state()).isEqualTo("cancelled");
    assertThat(owner()).isEqualTo(source);
  }

  @Test
  void aCancelAfterTheReleaseComesTooLate() {
    startMove();
    source.at(Phase.RELEASED).await();

    source.run("CLUSTER CANCELSLOTMIGRATIONS");

    awaitSuccess();
  }

  @Test
  void aFlushOfTheTargetDuringTheHandoverWaitsAndThenTakesTheMovedKeysToo() {
    source.run("SET", KEY, "v");
    startMove();
    target.at(Phase.PREPARED).await();

    target.run("FLUSHALL");

    awaitSuccess();
    assertThat(cluster.nodes()).allMatch(node -> node.call("DBSIZE").equals("0"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSilentReplicaIsNamedAndForgettingItUnblocksTheMove(boolean ofSource) {
    SimNode replica = ofSource ? sourceReplica : targetReplica;
    source.run("SET", KEY, "v");
    replica.crash();

    startMove();
    sim.runFor(NODE_TIMEOUT_MILLIS / 2);
    assertThat(job().number("attempts")).isZero();
    assertThat(job().message()).contains(cluster.id(replica), "CLUSTER FORGET");
    source.run("CLUSTER FORGET", cluster.id(replica));

    awaitState("success");
    assertThat(target.call("GET", KEY)).isEqualTo("v");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aReplicaThatStaysSilentFailsTheJobByName(boolean ofSource) {
    SimNode replica = ofSource ? sourceReplica : targetReplica;
    source.run("SET", KEY, "v");
    replica.pause();

    startMove();
    awaitState("failed");
    replica.resume();

    awaitFailure(cluster.id(replica));
  }

  /** The target prepares, but its answer stays under way until the network heals. */
  private void stopInTheHold() {
    Moment prepared = target.at(Phase.PREPARED).then(() -> target.blockTo(source));
    startMove();
    prepared.await();
  }

  private void hideTargetFromSourceShard() {
    target.blockTo(source);
    target.blockTo(sourceReplica);
  }
}
