package io.baton.verify.bench;

import io.baton.cli.local.LocalCluster;
import io.baton.cli.local.NodeProcess;
import io.baton.cli.local.Ports;
import io.baton.cli.local.ServerProgram;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** What a pipelined SET and GET cost one node on one core, and the memory that its keys take. */
record ThroughputScenario(int keys) implements Scenario {
  private static final String SERVER_CORE = "0";
  private static final String CLIENT_CORE = "1";
  private static final int CONNECTIONS = 50;
  private static final int PIPELINE = 16;
  private static final int WARM_UP_DIVISOR = 5;

  /** One run of valkey-benchmark. */
  private record Pass(double cpuMicrosEach, double perSecond) {}

  @Override
  public String description() {
    return String.format(
        Locale.ROOT,
        "Throughput: one node on one core and valkey-benchmark on another, %d connections,"
            + " pipeline %d, %,d keys of %d bytes.",
        CONNECTIONS,
        PIPELINE,
        keys,
        Keys.VALUE.length());
  }

  @Override
  public void run(Contender contender, Path dir, Results results)
      throws IOException, InterruptedException {
    ServerProgram pinned = contender.program().under("taskset", "-c", SERVER_CORE);
    try (var cluster = new LocalCluster(pinned, dir, Contender.DIRECTIVES)) {
      cluster.form(cluster.startNodes(Ports.free(1)), 1);
      Proc.awaitIdle(cluster.nodes());
      NodeProcess node = cluster.nodes().getFirst();
      long emptyBytes = Proc.residentBytes(node);

      Pass load = drive(node, "SET", keys, "--sequential");
      long loaded = node.require("DBSIZE").asLong();
      if (loaded != keys) {
        throw new IOException(node + " has " + loaded + " keys after " + keys + " were loaded");
      }
      results.add(contender, Metric.cost("CPU per SET of a new key, µs", 2), load.cpuMicrosEach());

      for (String command : List.of("SET", "GET")) {
        drive(node, command, keys / WARM_UP_DIVISOR);
        Pass pass = drive(node, command, keys);
        results.add(contender, Metric.cost("CPU per " + command + ", µs", 2), pass.cpuMicrosEach());
        results.add(
            contender, new Metric(command + "s a second", 0, Metric.Kind.RATE), pass.perSecond());
      }
      results.add(
          contender, Metric.cost("Resident with all keys, MB", 0), Proc.residentBytes(node) / 1e6);
      results.add(contender, Metric.cost("Resident when empty, MB", 0), emptyBytes / 1e6);
    }
  }

  private Pass drive(NodeProcess node, String command, int requests, String... options)
      throws IOException, InterruptedException {
    var line = new ArrayList<>(List.of("taskset", "-c", CLIENT_CORE, "valkey-benchmark", "--csv"));
    line.addAll(List.of("-h", Ports.HOST, "-p", "" + node.ports().client()));
    line.addAll(List.of("-c", "" + CONNECTIONS, "-P", "" + PIPELINE, "-t", command));
    line.addAll(List.of("-n", "" + requests, "-r", "" + keys, "-d", "" + Keys.VALUE.length()));
    line.addAll(List.of(options));

    Duration before = Proc.cpuTime(node);
    String csv = Tool.run(line);
    Duration cpu = Proc.cpuTime(node).minus(before);
    // The last line begins: "SET","512345.67",
    String perSecond = csv.lines().toList().getLast().split("\"", -1)[3];
    return new Pass(cpu.toNanos() / 1e3 / requests, Double.parseDouble(perSecond));
  }
}
