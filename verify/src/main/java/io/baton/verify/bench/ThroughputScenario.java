package io.baton.verify.bench;

import io.baton.cli.local.LocalCluster;
import io.baton.cli.local.NodeProcess;
import io.baton.cli.local.Ports;
import io.baton.cli.local.ServerProgram;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** What a pipelined SET and GET cost one node on one core, and the memory that its keys take. */
record ThroughputScenario(int keys) implements Scenario {
  private static final int WARM_UP_DIVISOR = 5;

  @Override
  public String description() {
    return String.format(
        Locale.ROOT,
        "Throughput: one node on one core and valkey-benchmark on another, %d connections,"
            + " pipeline %d, %,d keys of %d bytes.",
        Hammer.CONNECTIONS,
        Hammer.PIPELINE,
        keys,
        Keys.VALUE.length());
  }

  @Override
  public void run(Contender contender, Path dir, Results results)
      throws IOException, InterruptedException {
    ServerProgram pinned = contender.program().under("taskset", "-c", Hammer.SERVER_CORE);
    try (var cluster = new LocalCluster(pinned, dir, Contender.DIRECTIVES)) {
      cluster.form(cluster.startNodes(Ports.free(1)), 1);
      Proc.awaitIdle(cluster.nodes());
      NodeProcess node = cluster.nodes().getFirst();
      var hammer = new Hammer(node.endpoint(), node.process(), keys);
      long emptyBytes = Proc.residentBytes(node.process());

      Hammer.Pass load = hammer.drive("SET", keys, "--sequential");
      long loaded = node.require("DBSIZE").asLong();
      if (loaded != keys) {
        throw new IOException(node + " has " + loaded + " keys after " + keys + " were loaded");
      }
      results.add(contender, Metric.cost("CPU per SET of a new key, µs", 2), load.cpuMicrosEach());

      for (String command : List.of("SET", "GET")) {
        hammer.drive(command, keys / WARM_UP_DIVISOR);
        Hammer.Pass pass = hammer.drive(command, keys);
        results.add(contender, Metric.cost("CPU per " + command + ", µs", 2), pass.cpuMicrosEach());
        results.add(
            contender, new Metric(command + "s a second", 0, Metric.Kind.RATE), pass.perSecond());
      }
      results.add(
          contender,
          Metric.cost("Resident with all keys, MB", 0),
          Proc.residentBytes(node.process()) / 1e6);
      results.add(contender, Metric.cost("Resident when empty, MB", 0), emptyBytes / 1e6);
    }
  }
}
