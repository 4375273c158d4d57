package io.baton.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.node.sim.SimCluster.Shard;
import io.baton.simulator.SimClient;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Which node answers a command, and when none does. */
class RoutingTest extends MoveScenario {
  private static final String TOO_FEW_REPLICAS = "-NOREPLICAS Not enough good replicas to write.";

  @Test
  void replicaServesReadsOnlyToAConnectionThatAsked() {
    source.run("SET", KEY, "value");
    awaitCalm();
    SimClient reader = app.connect(sourceReplica);
    assertThat(reader.call("GET", KEY)).isEqualTo(movedTo(source));

    reader.call("READONLY");
    assertThat(reader.call("GET", KEY)).isEqualTo("value");
    assertThat(reader.call("SET", KEY, "other")).isEqualTo(movedTo(source));
    assertThat(reader.call("GET", TARGETS_OWN))
        .startsWith("-MOVED")
        .endsWith("" + target.endpoint());
    assertThat(sourceReplica.call("GET", KEY)).isEqualTo(movedTo(source));

    reader.call("READWRITE");
    assertThat(reader.call("GET", KEY)).isEqualTo(movedTo(source));
  }

  @Test
  void clientListShowsReadersAndBothEndsOfReplication() {
    app.connect(sourceReplica).call("READONLY");

    assertThat(source.call("CLIENT LIST")).contains("flags=S ", "flags=N ");
    assertThat(sourceReplica.call("CLIENT LIST")).contains("flags=r ", "flags=M ", "flags=N ");
    assertThat(sourceReplica.call("CLIENT LIST TYPE primary"))
        .hasLineCount(1)
        .contains(" addr=" + source.endpoint());
    assertThat(sourceReplica.call("CLIENT LIST TYPE normal")).doesNotContain("flags=M");

    assertThat(sourceReplica.call("CLIENT KILL TYPE primary")).isEqualTo("1");
    assertThat(sourceReplica.call("CLIENT LIST TYPE primary")).isEmpty();
    awaitCalm();
    assertThat(sourceReplica.call("CLIENT LIST TYPE primary")).hasLineCount(1);
  }

  @Test
  void replicaIsNotOfferedToClientsUntilItHasSynced() {
    source.run("SET", KEY, "value");
    source.run("CONFIG SET repl-diskless-sync-delay 5");
    SimNode late = sim.node("late", "cluster-enabled yes").start();
    late.run("CLUSTER MEET", source.address(), source.endpoint().port());
    sim.runFor(1000);
    late.run("CLUSTER REPLICATE", cluster.id(source));
    late.run("READONLY");
    sim.runFor(2000);

    assertThat(late.call("GET", KEY)).isEqualTo(movedTo(source));
    assertThat(late.call("CLUSTER SLOTS")).contains(cluster.id(source)).doesNotContain(late.id());
    assertThat(target.call("CLUSTER SLOTS")).doesNotContain(late.id());
    assertThat(target.call("CLUSTER SHARDS")).containsOnlyOnce("loading");

    sim.pollUntil("it is offered", () -> target.call("CLUSTER SLOTS").contains(late.id()));
    assertThat(late.call("GET", KEY)).isEqualTo("value");
  }

  @Test
  void formerPrimaryKeepsItsCopyEachTimeTheRolesSwap() {
    source.run("SET", KEY, "value");
    List.of(sourceReplica, source, sourceReplica, source).forEach(this::promote);
    assertThat(List.of(source.info("sync_full"), sourceReplica.info("sync_full")))
        .containsExactly("1", "0");
  }

  @Test
  void writesNeedEnoughReplicasThatAnswer() {
    source.run("CONFIG SET min-replicas-to-write 1 min-replicas-max-lag 2");
    assertThat(source.call("SET", KEY, "value")).isEqualTo("OK");

    sourceReplica.pause();
    sim.runFor(3100);
    assertThat(source.info("min_slaves_good_slaves")).isEqualTo("0");
    assertThat(source.call("SET", KEY, "other")).isEqualTo(TOO_FEW_REPLICAS);
    assertThat(source.call("GET", KEY)).isEqualTo("value");

    sourceReplica.resume();
    sim.pollUntil("writes are taken", () -> source.call("SET", KEY, "other").equals("OK"));
    source.run("CONFIG SET min-replicas-to-write 2");
    assertThat(source.call("SET", KEY, "other")).isEqualTo(TOO_FEW_REPLICAS);
    source.run("CONFIG SET min-replicas-max-lag 0");
    assertThat(source.call("SET", KEY, "other")).isEqualTo("OK");
  }

  @Test
  void slotWithoutAnOwnerStopsAsMuchAsTheSettingsSay() {
    SimNode lone = sim.node("lone", "cluster-enabled yes").start();
    lone.run("CLUSTER ADDSLOTS", SLOT);
    assertThat(lone.call("CLUSTER INFO")).contains("cluster_state:fail");
    assertThat(lone.call("GET", KEY)).isEqualTo("-CLUSTERDOWN The cluster is down");

    lone.run("CONFIG SET cluster-allow-reads-when-down yes");
    assertThat(lone.call("EXISTS", KEY)).isEqualTo("0");
    assertThat(lone.call("SET", KEY, "value"))
        .isEqualTo("-CLUSTERDOWN The cluster is down and only accepts read commands");

    lone.run("CONFIG SET cluster-require-full-coverage no");
    assertThat(lone.call("CLUSTER INFO")).contains("cluster_state:ok");
    assertThat(lone.call("SET", KEY, "value")).isEqualTo("OK");
    assertThat(lone.call("GET", STAYING)).isEqualTo("-CLUSTERDOWN Hash slot not served");
  }

  @Test
  void failedPrimaryTakesTheClusterDownUnlessPartialCoverageIsAllowed() {
    String[] settings = {"cluster-node-timeout 1000"};
    var three =
        new SimCluster(
            sim, Stream.of("x", "y", "z").map(name -> Shard.of(sim, name, 0, settings)).toList());
    SimNode first = three.primaries().getFirst();
    three.primaries().getLast().crash();

    sim.pollUntil("it is down", () -> first.call("CLUSTER INFO").contains("cluster_state:fail"));
    assertThat(first.call("SET", KEY, "value")).isEqualTo("-CLUSTERDOWN The cluster is down");
    first.run("CONFIG SET cluster-require-full-coverage no");
    assertThat(first.call("SET", KEY, "value")).isEqualTo("OK");
  }
}
