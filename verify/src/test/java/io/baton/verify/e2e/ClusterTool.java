package io.baton.verify.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.cli.local.NodeProcess;
import io.baton.protocol.SlotSet;
import io.baton.server.Peers;
import io.baton.verify.bench.Tool;
import java.io.IOException;
import java.util.List;

/** {@code valkey-cli --cluster}. */
final class ClusterTool {
  static final String ATOMIC = " --cluster-use-atomic-slot-migration";

  private ClusterTool() {}

  /** Runs a subcommand against the cluster that a node is in. */
  static String run(String subcommand, NodeProcess seed, String options) throws Exception {
    // Some of the questions of fix must be answered even with --cluster-yes.
    String line =
        "\"$0\" --cluster %s %s %s --cluster-yes <<< yes"
            .formatted(subcommand, seed.endpoint(), options);
    String report =
        Tool.run(List.of("bash", "-c", line, Peers.executable("valkey-cli").toString()));
    // It exits with 0 even if a move fails.
    assertThat(report).doesNotContain("failed");
    return report;
  }

  static void reshard(NodeProcess from, NodeProcess to, int slots, String options)
      throws Exception {
    run(
        "reshard",
        from,
        "--cluster-from %s --cluster-to %s --cluster-slots %d".formatted(from.id(), to.id(), slots)
            + options);
  }

  static void addNode(NodeProcess newcomer, NodeProcess seed, String options) throws Exception {
    run("add-node", newcomer, seed.endpoint() + " " + options);
  }

  static void check(NodeProcess seed) throws Exception {
    assertThat(run("check", seed, ""))
        .contains(
            "[OK] All nodes agree about slots configuration.", "[OK] All 16384 slots covered.")
        .doesNotContain("WARNING");
  }

  static SlotSet slotsOf(NodeProcess node) throws IOException {
    return node.self().slots();
  }
}
