package io.baton.verify.e2e;

import static io.baton.verify.e2e.ClusterTool.slotsOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.baton.cli.local.LocalCluster;
import io.baton.cli.local.NodeProcess;
import io.baton.cli.local.ServerProgram;
import io.baton.net.Ports;
import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;
import io.baton.remote.topology.NodeView;
import io.baton.verify.bench.Keys;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Failovers among real processes, in three shards of which the first has a replica. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class FailoversTest {
  private static final int SHARDS = 3;
  private static final List<String> DIRECTIVES =
      List.of("--save", "", "--repl-diskless-sync-delay", "0");

  /** Only a test that waits for a failure to be noticed runs at the short timeout. */
  private static final int SHORT_TIMEOUT_MILLIS = 1500;

  private static final int USUAL_TIMEOUT_MILLIS = 15_000;

  private final Keys ballast = new Keys(10_000, 0, KeySlot.COUNT / SHARDS - 1);
  private LocalCluster cluster;
  private NodeProcess primary;
  private NodeProcess replica;

  @BeforeAll
  void startCluster(@TempDir Path dir) throws Exception {
    cluster = new LocalCluster(ServerProgram.baton(), dir, DIRECTIVES);
    cluster.form(cluster.startNodes(Ports.free(SHARDS + 1)), SHARDS);
  }

  @BeforeEach
  void refillFirstShard() throws Exception {
    for (NodeProcess node : cluster.nodes()) {
      if (!node.process().isAlive()) {
        node.restart(); // So that one failure does not fail the other tests.
      }
    }
    setNodeTimeout(cluster.nodes(), USUAL_TIMEOUT_MILLIS);
    cluster.awaitSettled();
    List<NodeProcess> shard = List.of(cluster.nodes().getFirst(), cluster.nodes().getLast());
    primary = shard.getFirst().self().isReplica() ? shard.getLast() : shard.getFirst();
    replica = primary.equals(shard.getFirst()) ? shard.getLast() : shard.getFirst();
    primary.require("FLUSHALL");
    ballast.loadInto(primary);
    cluster.awaitSettled();
  }

  @AfterAll
  void stopCluster() {
    cluster.close();
  }

  @ParameterizedTest
  @EnumSource
  void clientSeesNoErrorAndLosesNothingOverManualFailovers(StockClient.Library library)
      throws Exception {
    long fullSyncs = fullSyncs(primary) + fullSyncs(replica);
    try (var traffic = new CheckedTraffic(StockClient.connect(library, primary.endpoint()))) {
      traffic.awaitFullLap();
      for (NodeProcess next : List.of(replica, primary, replica, primary)) {
        promote(next, cluster.nodes());
        traffic.awaitFullLap();
      }
    }
    cluster.awaitSettled();
    assertThat(keysOn(replica)).isEqualTo(keysOn(primary)).isGreaterThan(ballast.count());
    assertThat(fullSyncs(primary) + fullSyncs(replica)).isEqualTo(fullSyncs);
  }

  @Test
  void primaryWithoutPersistenceThatIsRestartedAtOnceLeavesTheKeysIntact() throws Exception {
    primary.kill();
    primary.restart();

    awaitThat(() -> !replica.self().isReplica());
    cluster.awaitSettled();
    assertThat(List.of(keysOn(primary), keysOn(replica))).containsOnly(ballast.count());
  }

  @Test
  void killedPrimaryIsReplacedAndReturnsAsAReplica() throws Exception {
    setNodeTimeout(cluster.nodes(), SHORT_TIMEOUT_MILLIS);
    crashAndReturn(primary, replica, cluster.nodes());

    assertThat(List.of(keysOn(primary), keysOn(replica))).containsOnly(ballast.count());
  }

  @Test
  void sigtermHandsOverBeforeThePrimaryExits() throws Exception {
    try (var counters = new CheckedCounters(primary, SlotSet.range(0, 9))) {
      primary.stop();
      assertThat(replica.self().isReplica()).isFalse();
      counters.stop();
    }
    primary.restart();
    cluster.awaitSettled();
    assertThat(primary.self().isReplica()).isTrue();
    assertThat(keysOn(primary)).isEqualTo(keysOn(replica)).isGreaterThan(ballast.count());
  }

  @Test
  @Tag("long")
  void batonAndValkeyReplaceEachOtherOnRequestAndAfterACrash(@TempDir Path dir) throws Exception {
    NodeProcess baton = cluster.nodes().get(1);
    int slot = slotsOf(baton).next(0);
    try (var valkeys = new LocalCluster(Programs.server("valkey-server"), dir, DIRECTIVES)) {
      NodeProcess valkey = valkeys.startNodes(Ports.free(1)).getFirst();
      List<NodeProcess> all = new ArrayList<>(cluster.nodes());
      all.add(valkey);
      ClusterTool.addNode(valkey, baton, "--cluster-replica --cluster-primary-id " + baton.id());
      try (var counters = new CheckedCounters(baton, SlotSet.range(slot, slot + 9))) {
        cluster.awaitSettled(all);
        requireOpenSlotReachesReplica(baton, valkey);
        promote(valkey, all);
        requireOpenSlotReachesReplica(valkey, baton);
        promote(baton, all);
        counters.stop();
      }
      int keys = keysOn(baton);
      cluster.awaitSettled(all);
      setNodeTimeout(all, SHORT_TIMEOUT_MILLIS);
      crashAndReturn(baton, valkey, all);
      setNodeTimeout(all, SHORT_TIMEOUT_MILLIS);
      crashAndReturn(valkey, baton, all);

      assertThat(List.of(keysOn(baton), keysOn(valkey))).containsOnly(keys);
      ClusterTool.run("del-node", baton, valkey.id());
    }
  }

  private void requireOpenSlotReachesReplica(NodeProcess leader, NodeProcess follower)
      throws Exception {
    leader.require("CLUSTER", "SETSLOT", "0", "IMPORTING", primary.id());
    awaitThat(
        () ->
            follower
                .self()
                .openSlots()
                .equals(List.of(new NodeView.OpenSlot(0, true, primary.id()))));
    leader.require("CLUSTER", "SETSLOT", "0", "STABLE");
    awaitThat(() -> follower.self().openSlots().isEmpty());
  }

  private void promote(NodeProcess node, List<NodeProcess> all) throws Exception {
    node.require("CLUSTER", "FAILOVER");
    awaitThat(() -> !node.self().isReplica());
    cluster.awaitSettled(all);
  }

  private void crashAndReturn(NodeProcess victim, NodeProcess successor, List<NodeProcess> all)
      throws Exception {
    victim.kill();
    try {
      awaitThat(() -> !successor.self().isReplica());
    } finally {
      setNodeTimeout(
          all.stream().filter(node -> !node.equals(victim)).toList(), USUAL_TIMEOUT_MILLIS);
      victim.restart();
    }
    cluster.awaitSettled(all);
    assertThat(victim.self().primaryId()).isEqualTo(successor.id());
  }

  private static void setNodeTimeout(List<NodeProcess> nodes, int millis) throws Exception {
    for (NodeProcess node : nodes) {
      node.require("CONFIG", "SET", "cluster-node-timeout", "" + millis);
    }
  }

  private static void awaitThat(Callable<Boolean> condition) {
    await().pollInterval(Duration.ofMillis(20)).atMost(Duration.ofMinutes(1)).until(condition);
  }

  private static long fullSyncs(NodeProcess node) throws Exception {
    return Long.parseLong(node.info("stats").get("sync_full"));
  }

  private static int keysOn(NodeProcess node) throws Exception {
    return (int) node.require("DBSIZE").asLong();
  }
}
