package io.baton.verify.bench;

import io.baton.cli.local.LocalCluster;
import io.baton.cli.local.NodeProcess;
import io.baton.net.Ports;
import io.baton.protocol.KeySlot;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/**
 * A shard's nodes are restarted in turn under load, as in an upgrade: the replica, which then takes
 * over as soon as it is ready, and then the former primary.
 */
final class RestartScenario implements Scenario {
  private static final int SHARDS = 3;
  private static final Duration SETTLING = Duration.ofSeconds(5);

  private final Keys keys;

  RestartScenario(int keys) {
    this.keys = new Keys(keys, 0, KeySlot.COUNT / SHARDS - 1);
  }

  @Override
  public String description() {
    return String.format(
        Locale.ROOT,
        "Rolling restart: each node of a shard with %,d keys restarts, syncs in full and takes"
            + " over, while a client writes %,d times a second.",
        keys.count(),
        Writer.PER_SECOND);
  }

  @Override
  public void run(Contender contender, Path dir, Results results)
      throws IOException, InterruptedException {
    try (var cluster =
        new LocalCluster(contender.program(dir), dir, FailoverScenario.directives())) {
      List<NodeProcess> nodes = cluster.startNodes(Ports.free(SHARDS + 1));
      cluster.form(nodes, SHARDS);
      keys.loadInto(nodes.getFirst());
      List<NodeProcess> pair = List.of(nodes.getFirst(), nodes.getLast());
      for (int turn = 0; turn < 2; turn++, pair = pair.reversed()) {
        NodeProcess primary = pair.getFirst();
        NodeProcess replica = pair.getLast();
        try (var load = new Load(List.of(Writer.of(keys, primary, primary)))) {
          load.quietFor(turn == 0 ? SETTLING : Duration.ZERO);
          Load.Window<?> restart = load.during(() -> restart(replica, cluster));
          results.add(
              contender, Metric.cost("Restart and sync, s", 2), restart.length().toNanos() / 1e9);
          restart.addQuiet(results, contender, "Restart and sync");
        }
        try (var load = new Load(List.of(Writer.of(keys, primary, replica)))) {
          FailoverScenario.promote(replica, load).addTo(results, contender, "Failover");
        }
        cluster.awaitSettled();
      }
    }
  }

  private static NodeProcess restart(NodeProcess replica, LocalCluster cluster)
      throws IOException, InterruptedException {
    replica.stop();
    replica.restart();
    cluster.awaitSettled();
    return replica;
  }
}
