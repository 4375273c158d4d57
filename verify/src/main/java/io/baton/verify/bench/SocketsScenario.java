package io.baton.verify.bench;

import io.baton.cli.local.LocalCluster;
import io.baton.cli.local.NodeProcess;
import io.baton.net.Ports;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** What TLS costs, and how much an I/O thread takes from the thread that runs commands. */
record SocketsScenario(int keys) implements Scenario {
  private static final int KEYS_PER_LONE_REQUEST = 10;

  @Override
  public String description() {
    return String.format(
        Locale.ROOT,
        "Sockets: µs of CPU for each GET, with %d connections and %,d keys.",
        Hammer.CONNECTIONS,
        keys);
  }

  @Override
  public void run(Contender contender, Path dir, Results results)
      throws IOException, InterruptedException {
    measureTls(contender, dir, results);
    measureIoThreads(contender, dir, results);
  }

  private void measureTls(Contender contender, Path dir, Results results)
      throws IOException, InterruptedException {
    String key = dir.resolve("key.pem").toString();
    String certificate = dir.resolve("certificate.pem").toString();
    Tool.run(
        List.of(
            "openssl",
            "req",
            "-x509",
            "-newkey",
            "rsa:2048",
            "-nodes",
            "-subj",
            "/CN=benchmark",
            "-keyout",
            key,
            "-out",
            certificate));
    var address = new Endpoint(Ports.HOST, Ports.free(1).getFirst().client());
    try (var lone =
        LoneNode.start(
            contender,
            dir,
            "--tls-port",
            "" + address.port(),
            "--tls-key-file",
            key,
            "--tls-cert-file",
            certificate,
            "--tls-auth-clients",
            "no")) {
      lone.fill(keys);
      var hammer = new Hammer(address, lone.node().process(), keys);
      for (int pipeline : List.of(Hammer.PIPELINE, 1)) {
        int requests = pipeline == 1 ? keys / KEYS_PER_LONE_REQUEST : keys;
        Hammer.Pass pass =
            hammer.measure(Hammer.GET, requests, "--tls", "--insecure", "-P", "" + pipeline);
        results.add(contender, Metric.cost("TLS, pipeline " + pipeline, 2), pass.cpuMicrosEach());
      }
    }
  }

  /** The node is not pinned, since its threads are to run side by side. */
  private void measureIoThreads(Contender contender, Path dir, Results results)
      throws IOException, InterruptedException {
    List<String> directives = new ArrayList<>(Contender.DIRECTIVES);
    directives.addAll(List.of("--io-threads", "2"));
    try (var cluster = new LocalCluster(contender.program(), dir, directives)) {
      cluster.form(cluster.startNodes(Ports.free(1)), 1);
      NodeProcess node = cluster.nodes().getFirst();
      Hammer hammer = new LoneNode(cluster).fill(keys);
      int requests = keys / KEYS_PER_LONE_REQUEST;
      hammer.drive(Hammer.GET, requests, "-P", "1");
      Proc.awaitIdle(node.process());
      try (var loop = ThreadTimes.ofLoop(node)) {
        loop.read();
        long start = System.nanoTime();
        Hammer.Pass pass = hammer.drive(Hammer.GET, requests, "-P", "1");
        long end = System.nanoTime();
        loop.read();
        double micros = loop.during(start, end).runNanos() / 1e3 / requests;
        results.add(contender, Metric.cost("io-threads 2, no pipeline: command thread", 2), micros);
        results.add(
            contender,
            Metric.cost("io-threads 2, no pipeline: all threads", 2),
            pass.cpuMicrosEach());
      }
    }
  }
}
