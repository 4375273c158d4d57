package io.baton.verify.bench;

import io.baton.net.Ports;
import io.baton.runtime.Endpoint;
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
          Hammer.Pass pass = hammer.measure(command, requests(pipeline), "-P", "" + pipeline);
          String work = command.substring(0, 3) + ", pipeline " + pipeline;
          results.add(contender, Metric.cost(work + ": CPU, µs", 2), pass.cpuMicrosEach());
          results.add(
              contender, new Metric(work + ": a second", 0, Metric.Kind.RATE), pass.perSecond());
        }
      }
    }
    if (contender == Contender.BATON) {
      measureLimit(dir, results);
    }
  }

  /** Its rows are in Baton's column, and have no peer. */
  private void measureLimit(Path dir, Results results) throws IOException, InterruptedException {
    String program = dir.resolve("nothing").toString();
    Tool.run(List.of("cc", "-O2", "-o", program, Tool.source("nothing.c").toString()));
    var address = new Endpoint(Ports.HOST, Ports.free(1).getFirst().client());
    Process server =
        new ProcessBuilder("taskset", "-c", Hammer.SERVER_CORE, program, "" + address.port())
            .start();
    try {
      Proc.awaitIdle(server);
      for (int pipeline : PIPELINES) {
        Hammer.Pass pass =
            new Hammer(address, server, keys)
                .drive(Hammer.SET, requests(pipeline), "-P", "" + pipeline);
        String label = "The limit, pipeline " + pipeline + ": CPU, µs";
        results.add(Contender.BATON, Metric.cost(label, 2), pass.cpuMicrosEach());
      }
    } finally {
      server.destroyForcibly();
    }
  }

  private int requests(int pipeline) {
    return pipeline == 1 ? keys / 100 : keys / 5;
  }
}
