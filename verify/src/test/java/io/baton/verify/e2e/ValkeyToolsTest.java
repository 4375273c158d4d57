package io.baton.verify.e2e;

import static io.baton.verify.e2e.Programs.tool;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.cli.local.LocalCluster;
import io.baton.cli.local.NodeProcess;
import io.baton.cli.local.Ports;
import io.baton.cli.local.ServerProgram;
import io.baton.verify.Peers;
import io.baton.verify.bench.Keys;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Valkey's own tools, on a cluster of six that valkey-cli created. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ValkeyToolsTest {
  private static final String HEALTHY = "[OK] All 16384 slots covered.";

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
  void reshardMovesSlotsWithTheirKeys() throws Exception {
    NodeProcess second = primaries.get(1);
    var keys = new Keys(20_000, 0, 999);
    keys.loadInto(first);

    String report =
        tool(
            "valkey-cli",
            "--cluster reshard %s --cluster-from %s --cluster-to %s --cluster-slots 1000"
                    .formatted(first.endpoint(), first.id(), second.id())
                + " --cluster-yes --cluster-use-atomic-slot-migration");

    // It exits with 0 even if the move fails.
    assertThat(report).doesNotContain("failed");
    cluster.awaitSettled();
    assertThat(second.self().slots()).startsWith("0-999 ");
    assertThat(second.require("DBSIZE").asLong()).isEqualTo(keys.count());
    assertThat(first.require("DBSIZE").asLong()).isZero();
    assertThat(tool("valkey-cli", "--cluster check " + second.endpoint())).contains(HEALTHY);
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
