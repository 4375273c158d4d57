package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.cluster.model.FailoverPoint;
import io.baton.node.host.NodePoint;
import io.baton.runtime.FaultPoint;
import io.baton.simulator.Answer;
import io.baton.simulator.Moment;
import io.baton.simulator.SimClient;
import java.util.List;
import org.junit.jupiter.api.Test;

/** CLUSTER FAILOVER and SIGTERM, in a cluster. */
class PlannedFailoverTest extends FailoverScenario {
  private final String movedToReplica = "-MOVED 0 " + replica.endpoint();

  @Test
  void heldCommandsAreRedirectedOnceTheTargetLeadsAndNobodyNeedsAFullSync() {
    SimClient client = app.connect(primary);
    assertThat(client.call("INCR", KEY)).isEqualTo("1");
    replica.run("CLUSTER FAILOVER");
    primary.at(FailoverPoint.CLIENTS_HELD).await();

    assertThat(client.call("INCR", KEY)).isEqualTo(movedToReplica);

    assertThat(replica.call("INCR", KEY)).isEqualTo("2");
    awaitCalm();
    assertThat(replica.info("sync_partial_ok")).isEqualTo("2");
    assertThat(replica.info("sync_full")).isEqualTo("0");
  }

  @Test
  void aBlockedClientIsLeftAloneUntilTheTargetLeads() {
    Answer blocked = app.connect(primary).send("BLPOP", KEY + "list", 0);
    Moment hold = primary.at(FailoverPoint.CLIENTS_HELD).then(() -> primary.blockTo(replica));
    replica.run("CLUSTER FAILOVER");
    hold.await();
    sim.runFor(100);
    assertThat(blocked.isDone()).isFalse();

    sim.heal();

    assertThat(blocked.text()).isEqualTo(movedToReplica);
  }

  @Test
  void aSecondRequestJoinsTheFirst() {
    List<FaultPoint> ballots =
        pointsReached(FailoverPoint.PLANNED_ELECTION_STARTED::equals, cluster.nodes());

    replica.run("CLUSTER FAILOVER");
    replica.run("CLUSTER FAILOVER");

    awaitPromotion(replica);
    assertThat(ballots).hasSize(1);
  }

  @Test
  void twoReplicasThatAskAtOnceLeaveOnePrimaryWithEveryWrite() {
    primary.run("INCR", KEY);

    replica.run("CLUSTER FAILOVER");
    sibling.run("CLUSTER FAILOVER");
    sim.runFor(NODE_TIMEOUT_MILLIS);

    awaitCalm();
    assertThat(cluster.machinesOf(primary))
        .filteredOn(FailoverScenario::leads)
        .singleElement()
        .satisfies(leader -> assertThat(leader.call("GET", KEY)).isEqualTo("1"));
  }

  @Test
  void aFailoverThatCannotBeWonHoldsNobody() {
    List<FaultPoint> holds = pointsReached(FailoverPoint.CLIENTS_HELD::equals, List.of(primary));
    loners.forEach(replica::partitionFrom);

    replica.run("CLUSTER FAILOVER");
    replica.whenLogs("timed out: no majority of primaries voted").await();

    assertThat(holds).isEmpty();
    assertThat(primary.call("INCR", KEY)).isEqualTo("1");
  }

  @Test
  void heldCommandsRunOnThePrimaryIfItsTargetDies() {
    Moment hold = primary.at(FailoverPoint.CLIENTS_HELD).then(replica::crash);
    replica.run("CLUSTER FAILOVER");
    hold.await();

    assertThat(app.connect(primary).call("INCR", KEY)).isEqualTo("1");
  }

  @Test
  void sigtermHandsOverAndRedirectsBeforeTheNodeExits() {
    sibling.run("CONFIG SET cluster-replica-no-failover yes");
    sim.runFor(200);
    SimClient client = app.connect(primary);
    assertThat(client.call("INCR", KEY)).isEqualTo("1");

    primary.terminate();
    awaitPromotion(replica);

    assertThat(client.call("INCR", KEY)).isEqualTo(movedToReplica);
    primary.at(NodePoint.EXITING).await();
    assertThat(replica.call("GET", KEY)).isEqualTo("1");
  }

  @Test
  void sigtermHandsOverToAReplicaThatHasOnlyJustSaidItIsReady() {
    sibling.run("CONFIG SET cluster-replica-no-failover yes");
    primary.run("INCR", KEY);
    replica.crash();
    sim.runFor(200);
    replica.start();
    sim.pollUntil("the replica is ready", () -> replica.info("ready").equals("1"));

    primary.terminate();
    primary.at(NodePoint.EXITING).await();

    assertThat(replica.call("INCR", KEY)).isEqualTo("2");
  }

  @Test
  void sigtermWaitsForAReplicaThatIsSecondsBehind() {
    cluster.nodes().forEach(node -> node.run("CONFIG SET cluster-node-timeout 15000"));
    sibling.run("CONFIG SET cluster-replica-no-failover yes");
    sim.runFor(200);
    replica.pause();
    primary.run("INCR", KEY);
    primary.terminate();
    sim.runFor(6000);
    assertThat(app.connect(primary).call("INCR", KEY)).isEqualTo("2");

    replica.resume();
    primary.at(NodePoint.EXITING).await();
    assertThat(replica.call("INCR", KEY)).isEqualTo("3");
  }
}
