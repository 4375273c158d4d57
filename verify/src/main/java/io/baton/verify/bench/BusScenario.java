package io.baton.verify.bench;

import io.baton.cli.local.LocalCluster;
import io.baton.cli.local.NodeProcess;
import io.baton.cli.local.ServerProgram;
import io.baton.net.Ports;
import io.baton.remote.blocking.RespClient;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Counts the bytes of an idle cluster, and then those of PUBLISH, as the loopback device does. */
final class BusScenario implements Scenario {
  private static final int NODES = 30;
  private static final int MESSAGES = 1000;
  private static final String MESSAGE = "m".repeat(100);
  private static final Duration SETTLING = Duration.ofSeconds(30);

  /** Whole rounds of pings, at the default node timeout. */
  private static final Duration IDLING = Duration.ofSeconds(60);

  private static final Duration BETWEEN_MESSAGES = Duration.ofMillis(5);

  @Override
  public String description() {
    return "Bus: %d primaries idle for %d s, and then one publishes %d messages of %d bytes to a subscriber of another."
        .formatted(NODES, IDLING.toSeconds(), MESSAGES, MESSAGE.length());
  }

  @Override
  public void run(Contender contender, Path dir, Results results)
      throws IOException, InterruptedException {
    if (bytesDuring(Duration.ofSeconds(2)) > 0) {
      throw new IOException(
          "other programs use the loopback device; run this scenario in a network namespace");
    }
    // Bytes do not depend on the compiler, and so many JVMs start sooner with the quick one.
    ServerProgram program =
        contender == Contender.BATON
            ? ServerProgram.baton("-XX:TieredStopAtLevel=1")
            : contender.program();
    try (var cluster = new LocalCluster(program, dir, Contender.DIRECTIVES)) {
      for (Ports ports : Ports.free(NODES)) {
        cluster.startNodes(List.of(ports));
      }
      cluster.form(cluster.nodes(), NODES);
      Thread.sleep(SETTLING);
      double idlePerSecond = (double) bytesDuring(IDLING) / IDLING.toSeconds();
      results.add(contender, Metric.cost("Idle, bytes a second a node", 0), idlePerSecond / NODES);
      double perMessage = publish(cluster.nodes().get(0), cluster.nodes().get(1), idlePerSecond);
      results.add(contender, Metric.cost("PUBLISH, bytes a message", 0), perMessage);
    }
  }

  private static double publish(NodeProcess from, NodeProcess to, double idlePerSecond)
      throws IOException, InterruptedException {
    try (RespClient publisher = from.connect();
        RespClient subscriber = to.connect()) {
      subscriber.require("SUBSCRIBE", "news");
      long began = System.nanoTime();
      long before = loopbackBytes();
      for (int i = 0; i < MESSAGES; i++) {
        publisher.require("PUBLISH", "news", MESSAGE);
        subscriber.receive();
        Thread.sleep(BETWEEN_MESSAGES);
      }
      double seconds = (System.nanoTime() - began) / 1e9;
      return (loopbackBytes() - before - idlePerSecond * seconds) / MESSAGES;
    }
  }

  private static long bytesDuring(Duration period) throws IOException, InterruptedException {
    long before = loopbackBytes();
    Thread.sleep(period);
    return loopbackBytes() - before;
  }

  private static long loopbackBytes() throws IOException {
    String counters =
        Proc.field(Path.of("/proc/net/dev"), "lo")
            .orElseThrow(() -> new IOException("there is no loopback device"));
    return Long.parseLong(counters.substring(0, counters.indexOf(' ')));
  }
}
