package io.baton.verify.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** What SET and GET cost one node on one core, at each depth of pipeline. */
record ThroughputScenario(int keys) implements Scenario {
  private static final List<Integer> PIPELINES = List.of(16, 64, 1);

  @Override
  public String description() {
    return String.format(
        Locale.ROOT,
        "Throughput: one node on one core and valkey-benchmark on another, %d connections,"
            + " %,d keys of %d bytes.",
        Hammer.CONNECTIONS,
        keys,
        Keys.VALUE.length());
  }

  @Override
  public void run(Contender contender, Path dir, Results results)
      throws IOException, InterruptedException {
    try (var lone = LoneNode.start(contender, dir)) {
      Hammer hammer = lone.fill(keys);
      for (int pipeline : PIPELINES) {
        for (String command : List.of(Hammer.SET, Hammer.GET)) {
          int requests = pipeline == 1 ? keys / 100 : keys / 5;
          Hammer.Pass pass = hammer.measure(command, requests, "-P", "" + pipeline);
          String work = command.substring(0, 3) + ", pipeline " + pipeline;
          results.add(contender, Metric.cost(work + ": CPU, µs", 2), pass.cpuMicrosEach());
          results.add(
              contender, new Metric(work + ": a second", 0, Metric.Kind.RATE), pass.perSecond());
        }
      }
    }
  }
}
