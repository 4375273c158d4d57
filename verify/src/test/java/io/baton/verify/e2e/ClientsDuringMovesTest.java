package io.baton.verify.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.cli.local.LocalCluster;
import io.baton.cli.local.NodeProcess;
import io.baton.cli.local.ServerProgram;
import io.baton.protocol.KeySlot;
import io.baton.remote.admin.SlotMove;
import io.baton.verify.bench.Keys;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ClientsDuringMovesTest {
  private static final int LAST_OF_LEFT = KeySlot.COUNT / 2 - 1;

  private final Keys ballast = new Keys(20_000, 0, LAST_OF_LEFT);
  private LocalCluster cluster;
  private NodeProcess left;
  private NodeProcess right;

  @BeforeAll
  void startCluster(@TempDir Path dir) throws Exception {
    cluster =
        LocalCluster.start(ServerProgram.baton(), dir, 2, 1, "--repl-diskless-sync-delay", "0");
    left = cluster.nodes().get(0);
    right = cluster.nodes().get(1);
    ballast.loadInto(left);
  }

  @AfterAll
  void stopCluster() {
    cluster.close();
  }

  @ParameterizedTest
  @EnumSource
  void clientSeesNoErrorAndLosesNothingWhileSlotsMoveOutAndBack(StockClient.Library library)
      throws Exception {
    long keysBefore = keys(left) + keys(right);

    try (var traffic = new CheckedTraffic(StockClient.connect(library, left.endpoint()))) {
      traffic.awaitFullLap();
      // The second trip leaves the source with no slot at all.
      for (int last : List.of(LAST_OF_LEFT / 2, LAST_OF_LEFT)) {
        move(left, right, last);
        traffic.awaitFullLap();
        move(right, left, last);
        traffic.awaitFullLap();
      }
    }

    cluster.awaitSettled();
    assertThat(left.self().slots()).hasToString("0-" + LAST_OF_LEFT);
    assertThat(keys(left) + keys(right)).isEqualTo(keysBefore + CheckedTraffic.KEYS);
    assertThat(keys(cluster.nodes().get(2))).isEqualTo(keys(left));
    assertThat(keys(cluster.nodes().get(3))).isEqualTo(keys(right));
  }

  private static void move(NodeProcess source, NodeProcess target, int last) throws Exception {
    SlotMove.Status job = SlotMove.start(source, target, 0, last).awaitEnd(Duration.ofMinutes(1));
    assertThat(job.hasSucceeded()).as("%s", job).isTrue();
  }

  private static long keys(NodeProcess node) throws Exception {
    return node.require("DBSIZE").asLong();
  }
}
