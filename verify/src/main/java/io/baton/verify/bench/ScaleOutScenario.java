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
 * A settled shard under load gives half of its slots to two processes that have just started. They
 * are used as soon as they are ready, as the controller would use them.
 */
final class ScaleOutScenario implements Scenario {
  private static final int FIRST_MOVING = KeySlot.COUNT / 2;
  private static final int LAST_MOVING = KeySlot.COUNT - 1;
  private static final Duration SETTLING = Duration.ofSeconds(5);

  private final Keys staying;
  private final Keys moving;

  ScaleOutScenario(int keys) {
    staying = new Keys(keys, 0, FIRST_MOVING - 1);
    moving = new Keys(keys, FIRST_MOVING, LAST_MOVING);
  }

  @Override
  public String description() {
    return String.format(
        Locale.ROOT,
        "Scaling out: %,d of %,d keys go to a primary and replica that have just started, while two"
            + " clients each write %,d times a second.",
        moving.count(),
        staying.count() + moving.count(),
        Writer.PER_SECOND);
  }

  @Override
  public void run(Contender contender, Path dir, Results results)
      throws IOException, InterruptedException {
    try (var cluster = new LocalCluster(contender.program(dir), dir, Contender.DIRECTIVES)) {
      cluster.form(cluster.startNodes(Ports.free(2)), 1);
      NodeProcess source = cluster.nodes().getFirst();
      staying.loadInto(source);
      moving.loadInto(source);
      NodeProcess target;
      try (var load = new Load(List.of(Writer.of(staying, source, source)))) {
        load.quietFor(SETTLING);
        load.quietFor(Duration.ofSeconds(2)).addQuiet(results, contender, "No move");
        Load.Window<NodeProcess> joining = load.during(() -> cluster.addShard(1));
        results.add(
            contender, Metric.cost("Start and join, s", 2), joining.length().toNanos() / 1e9);
        joining.addQuiet(results, contender, "Start and join");
        target = joining.result();
      }
      var writers = List.of(Writer.of(staying, source, target), Writer.of(moving, source, target));
      try (var load = new Load(writers)) {
        new Migration(source, target, FIRST_MOVING, LAST_MOVING)
            .measure(load, cluster.nodes(), contender, results, "Move");
      }
      long arrived = target.require("DBSIZE").asLong();
      if (arrived != moving.count()) {
        throw new IOException(target + " has " + arrived + " keys instead of " + moving.count());
      }
    }
  }
}
