package io.baton.verify.bench;

import io.baton.cli.local.NodeProcess;
import io.baton.protocol.KeySlot;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** Whether a command or a moved key costs more on a node with ten times the keys. */
record ScaleScenario(int keys) implements Scenario {
  @Override
  public String description() {
    return String.format(
        Locale.ROOT, "Scale: one node with %,d keys, and with %,d.", keys / 10, keys);
  }

  @Override
  public void run(Contender contender, Path dir, Results results)
      throws IOException, InterruptedException {
    if (contender != Contender.BATON) {
      return;
    }
    for (int count : List.of(keys / 10, keys)) {
      String size = String.format(Locale.ROOT, "%,d keys: ", count);
      try (var lone = LoneNode.start(contender, dir)) {
        Hammer hammer = lone.fill(count);
        for (String command : List.of(Hammer.SET, Hammer.GET)) {
          results.add(
              contender,
              Metric.cost(size + "CPU per " + command.substring(0, 3) + ", µs", 2),
              hammer.measure(command, keys / 10).cpuMicrosEach());
        }
        NodeProcess target = lone.addNode();
        lone.cluster().joinShard(List.of(target));
        Proc.awaitIdle(lone.cluster().nodes());
        long nanos =
            new Migration(lone.node(), target, 0, KeySlot.COUNT / 2 - 1)
                .run(contender)
                .time()
                .toNanos();
        results.add(
            contender,
            Metric.cost(size + "time per moved key, µs", 2),
            nanos / 1e3 / target.require("DBSIZE").asLong());
      }
    }
  }
}
