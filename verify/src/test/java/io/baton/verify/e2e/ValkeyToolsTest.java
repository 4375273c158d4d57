package io.baton.verify.e2e;

import static io.baton.verify.e2e.ClusterTool.slotsOf;
import static io.baton.verify.e2e.Programs.tool;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.cli.local.LocalCluster;
import io.baton.cli.local.NodeProcess;
import io.baton.cli.local.ServerProgram;
import io.baton.net.Ports;
import io.baton.protocol.SlotSet;
import io.baton.server.Peers;
import io.baton.verify.bench.Keys;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Valkey's own tools, on a cluster of six that valkey-cli created. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ValkeyToolsTest {
  private static final String HEALTHY = "[OK] All 16384 slots covered.";
  private static final String LIBRARY =
      "#!lua name=library\nredis.register_function('answer', function() return 42 end)";

  private LocalCluster cluster;
  private List<NodeProcess> primaries;
  private NodeProcess first;

  @BeforeAll
  void createCluster(@TempDir Path dir) throws Exception {
    cluster =
        new LocalCluster(ServerProgram.baton(), dir, List.of("--repl-diskless-sync-delay", "0"));
    Peers.executable("valkey-cli");
    List<NodeProcess> nodes = cluster.startNodes(Ports.free(6));
    String endpoints = nodes.stream().map(node -> "" + node.endpoint()).collect(joining(" "));

    assertThat(
            tool(
                "valkey-cli",
                "--cluster create " + endpoints + " --cluster-replicas 1 --cluster-yes"))
        .contains(HEALTHY);

    cluster.awaitSettled();
    primaries = nodes.subList(0, 3);
    first = nodes.getFirst();
  }

  @BeforeEach
  void emptyCluster() throws Exception {
    for (NodeProcess primary : primaries) {
      primary.require("FLUSHALL");
    }
  }

  @AfterAll
  void stopCluster() {
    cluster.close();
  }

  @Test
  void checkFindsThreeShardsWithAReplicaEach() throws Exception {
    String report = tool("valkey-cli", "--cluster check " + first.endpoint());

    assertThat(report).contains("[OK] All nodes agree about slots configuration.", HEALTHY);
    assertThat(report.lines()).filteredOn(line -> line.contains("1 additional replica")).hasSize(3);
  }

  @Test
  void benchmarkSetsAndGetsOnEveryShard() throws Exception {
    benchmark(first, " --cluster");

    for (NodeProcess primary : primaries) {
      assertThat(primary.require("DBSIZE").asLong()).isPositive();
    }
  }

  @Test
  void benchmarkSetsAndGetsOnAStandaloneServer(@TempDir Path dir) throws Exception {
    try (var node = NodeProcess.start(ServerProgram.baton(), dir)) {
      benchmark(node, " --sequential");

      assertThat(node.require("DBSIZE").asLong()).isEqualTo(1000);
      assertThat(node.require("STRLEN", "key:000000000999").asLong()).isEqualTo(100);
    }
  }

  @Test
  void theDefaultBenchmarkRunsAndItsKeysCanBeSurveyed(@TempDir Path dir) throws Exception {
    try (var node = NodeProcess.start(ServerProgram.baton(), dir)) {
      String server = "-h %s -p %d".formatted(Ports.HOST, node.ports().client());

      assertThat(tool("valkey-benchmark", server + " -n 200 -c 5 --csv"))
          .contains("\"LRANGE_600", "\"ZPOPMIN\",", "\"XADD\",", "\"FCALL\",")
          .doesNotContainIgnoringCase("warning", "error");
      node.require("SADD", "colours", "red", "green");
      node.require("ZADD", "ranks", "1", "first");
      assertThat(tool("valkey-cli", server + " --bigkeys"))
          .containsPattern("Biggest +list found \\W+mylist\\W+ has \\d{3} items")
          .containsPattern("Biggest +stream found \\W+mystream\\W+ has \\d{3} entries")
          .containsPattern("Biggest +set found \\W+colours\\W+ has 2 members");
      String sizes = tool("valkey-cli", server + " --memkeys");
      for (String type : List.of("string", "list", "hash", "set", "zset", "stream")) {
        assertThat(sizes).containsPattern("Biggest +" + type + " found .* has [1-9]\\d* bytes");
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"1000, true", "60, false"})
  void reshardMovesSlotsWithTheirKeysAndRebalanceMovesThemBack(int slots, boolean atomic)
      throws Exception {
    String how = atomic ? ClusterTool.ATOMIC : "";
    NodeProcess second = primaries.get(1);
    SlotSet before = slotsOf(first);
    SlotSet lowest = lowest(before, slots);
    int keys = load(first, lowest);

    ClusterTool.reshard(first, second, slots, how);
    cluster.awaitSettled();
    assertThat(slotsOf(first)).isEqualTo(before.minus(lowest));
    assertThat(List.of(keysOn(first), keysOn(second))).containsExactly(0, keys);

    ClusterTool.run("rebalance", first, "--cluster-threshold 0.1" + how);
    cluster.awaitSettled();
    assertThat(slotsOf(first).size()).isBetween(5460, 5463);
    assertThat(keysOn(first) + keysOn(second) + keysOn(primaries.getLast())).isEqualTo(keys);
    ClusterTool.check(second);
  }

  @ParameterizedTest
  @ValueSource(strings = {"baton", "valkey-server"})
  void nodeJoinsTakesSlotsUnderTrafficGivesThemBackAndLeaves(String server, @TempDir Path dir)
      throws Exception {
    SlotSet moving = lowest(slotsOf(first), 10);
    try (var newcomer = startOutsider(server, dir);
        var counters = new CheckedCounters(first, moving)) {
      List<NodeProcess> all = Stream.concat(cluster.nodes().stream(), Stream.of(newcomer)).toList();
      first.require("FUNCTION", "LOAD", "REPLACE", LIBRARY);
      ClusterTool.addNode(newcomer, first, "");
      assertThat(newcomer.require("FCALL", "answer", "0").asLong()).isEqualTo(42);
      cluster.awaitSettled(all);

      ClusterTool.reshard(first, newcomer, moving.size(), "");
      cluster.awaitSettled(all);
      assertThat(slotsOf(newcomer)).isEqualTo(moving);
      assertThat(keysOn(newcomer)).isEqualTo(counters.size());

      ClusterTool.reshard(newcomer, first, moving.size(), "");
      cluster.awaitSettled(all);
      assertThat(keysOn(first)).isEqualTo(counters.size());

      counters.stop();
      ClusterTool.run("del-node", first, newcomer.id());
      assertThat(newcomer.topology().members()).hasSize(1);
    }
    cluster.awaitSettled();
    assertThat(first.topology().members()).hasSize(cluster.nodes().size());
    ClusterTool.check(first);
  }

  @Test
  void fixReunitesTheKeysOfAMigrationThatWasInterrupted() throws Exception {
    NodeProcess second = primaries.get(1);
    SlotSet slot = lowest(slotsOf(first), 1);
    int keys = load(first, slot);
    second.require("CLUSTER", "SETSLOT", "" + slot, "IMPORTING", first.id());
    first.require("CLUSTER", "SETSLOT", "" + slot, "MIGRATING", second.id());
    String key = first.require("RANDOMKEY").asText();
    first.require("MIGRATE", Ports.HOST, "" + second.ports().client(), key, "0", "20000");

    ClusterTool.run("fix", first, "");
    cluster.awaitSettled();
    NodeProcess owner = slotsOf(first).intersects(slot) ? first : second;
    assertThat(keysOn(owner)).isEqualTo(keys).isEqualTo(keysOn(first) + keysOn(second));
    ClusterTool.check(first);
  }

  @Test
  void fixGivesAnUncoveredSlotToTheNodeThatHasItsKeys() throws Exception {
    SlotSet slot = lowest(slotsOf(first), 1);
    int keys = load(first, slot);
    first.require("CLUSTER", "DELSLOTS", "" + slot);

    ClusterTool.run("fix", first, "");
    cluster.awaitSettled();
    assertThat(slotsOf(first).intersects(slot)).isTrue();
    assertThat(keysOn(first)).isEqualTo(keys);
    ClusterTool.check(first);
  }

  private static NodeProcess startOutsider(String server, Path dir) throws Exception {
    return NodeProcess.start(Programs.server(server), dir, "--cluster-enabled", "yes");
  }

  private static SlotSet lowest(SlotSet slots, int count) {
    var lowest = new BitSet();
    slots.toBitSet().stream().limit(count).forEach(lowest::set);
    return SlotSet.copyOf(lowest);
  }

  /** Puts about six keys into each slot, and says how many. */
  private static int load(NodeProcess owner, SlotSet slots) throws Exception {
    for (SlotSet.Range range : slots.ranges()) {
      new Keys(100_000, range.first(), range.last()).loadInto(owner);
    }
    return keysOn(owner);
  }

  private static int keysOn(NodeProcess node) throws Exception {
    return (int) node.require("DBSIZE").asLong();
  }

  private static void benchmark(NodeProcess node, String options) throws Exception {
    String common =
        "-h %s -p %d -t set,get -n 3000 -r 1000 -d 100 -c 10 --csv"
            .formatted(Ports.HOST, node.ports().client());

    assertThat(tool("valkey-benchmark", common + options))
        .contains("\"SET\",", "\"GET\",")
        .doesNotContainIgnoringCase("warning", "error");
  }
}
