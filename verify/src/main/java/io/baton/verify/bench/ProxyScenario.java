package io.baton.verify.bench;

import io.baton.cli.local.LocalCluster;
import io.baton.cli.local.NodeProcess;
import io.baton.cli.local.ServerProgram;
import io.baton.net.Ports;
import io.baton.remote.blocking.RespClient;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * What Baton's proxy spends on passing a command to Valkey, beside what Valkey spends on serving
 * it.
 */
record ProxyScenario(int keys) implements Scenario {
  private static final int REQUESTS_PER_KEY = 3;
  private static final int IDLE_CLIENTS = 10_000;
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  @Override
  public String description() {
    return String.format(
        Locale.ROOT,
        "Proxy: Baton's proxy before Valkey, and Valkey alone, each on one core; %d connections,"
            + " pipeline %d, %,d keys of %d bytes.",
        Hammer.CONNECTIONS,
        Hammer.PIPELINE,
        keys,
        Keys.VALUE.length());
  }

  @Override
  public void run(Contender contender, Path dir, Results results)
      throws IOException, InterruptedException {
    if (contender == Contender.REDIS) {
      return;
    }
    boolean proxied = contender == Contender.BATON;
    ServerProgram valkey =
        Contender.VALKEY
            .program()
            .under("taskset", "-c", proxied ? Hammer.CLIENT_CORE : Hammer.SERVER_CORE);
    List<String> directives = new ArrayList<>(Contender.DIRECTIVES);
    directives.addAll(List.of("--maxclients", "" + (IDLE_CLIENTS + 100)));
    try (var cluster = new LocalCluster(valkey, dir, directives)) {
      cluster.form(cluster.startNodes(Ports.free(1)), 1);
      NodeProcess node = cluster.nodes().getFirst();
      if (!proxied) {
        measure(new Hammer(node, keys), contender, results);
        return;
      }
      var address = new Endpoint(Ports.HOST, Ports.free(1).getFirst().client());
      List<String> command =
          ServerProgram.batonCommand(
              List.of("proxy", "--port=" + address.port(), "--seed=" + node.endpoint()));
      Process proxy =
          new ProcessBuilder(
                  new ServerProgram(command).under("taskset", "-c", Hammer.SERVER_CORE).command())
              .redirectErrorStream(true)
              .redirectOutput(dir.resolve("proxy.log").toFile())
              .start();
      try {
        Proc.awaitIdle(proxy);
        measure(new Hammer(address, proxy, keys), contender, results);
      } finally {
        proxy.destroyForcibly();
      }
    }
  }

  private void measure(Hammer hammer, Contender contender, Results results)
      throws IOException, InterruptedException {
    results.add(
        contender,
        Metric.cost("Resident for 10,000 idle clients, MB", 0),
        idleClientBytes(hammer) / 1e6);
    hammer.fill(Hammer.SET);
    for (String command : List.of(Hammer.SET, Hammer.GET)) {
      hammer.drive(command, keys);
      results.add(
          contender,
          Metric.cost("CPU per " + command.substring(0, 3) + ", µs", 2),
          hammer.drive(command, REQUESTS_PER_KEY * keys).cpuMicrosEach());
    }
  }

  /** Each client has used its connection once. */
  private static long idleClientBytes(Hammer hammer) throws IOException, InterruptedException {
    long before = Proc.residentBytes(hammer.measured());
    List<RespClient> clients = new ArrayList<>();
    try {
      for (int i = 0; i < IDLE_CLIENTS; i++) {
        clients.add(RespClient.connect(hammer.address(), PATIENCE));
        clients.getLast().require("GET", "key" + i);
      }
      Proc.awaitIdle(hammer.measured());
      return Proc.residentBytes(hammer.measured()) - before;
    } finally {
      for (RespClient client : clients) {
        client.close();
      }
    }
  }
}
