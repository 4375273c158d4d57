package io.baton.verify.bench;

import io.baton.cli.local.LocalCluster;
import io.baton.cli.local.NodeProcess;
import io.baton.net.Ports;
import io.baton.protocol.KeySlot;
import io.baton.remote.admin.Convergence;
import io.baton.remote.admin.Waiting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** A cluster of one node, which is pinned to the server's core. */
record LoneNode(LocalCluster cluster) implements AutoCloseable {
  /** Starts the node, in a new directory below this one, and does not wait for it. */
  static LoneNode launch(Contender contender, Path dir, String... directives) throws IOException {
    List<String> all = Stream.concat(Contender.DIRECTIVES.stream(), Stream.of(directives)).toList();
    var cluster =
        new LocalCluster(
            contender.program().under("taskset", "-c", Hammer.SERVER_CORE),
            Files.createTempDirectory(dir, "node"),
            all);
    cluster.launchNodes(Ports.free(1));
    return new LoneNode(cluster);
  }

  /** The same, but the node has every slot, and is idle. */
  static LoneNode start(Contender contender, Path dir, String... directives)
      throws IOException, InterruptedException {
    LoneNode lone = launch(contender, dir, directives);
    lone.takeSlots();
    lone.cluster.awaitSettled();
    Proc.awaitIdle(lone.node().process());
    return lone;
  }

  /** Returns as soon as the node serves, which may be before it is ready. */
  void takeSlots() throws IOException, InterruptedException {
    node().awaitReady();
    node().require("CLUSTER", "ADDSLOTSRANGE", "0", "" + (KeySlot.COUNT - 1));
    Waiting.until(Duration.ofMinutes(1), new Convergence(List.of(node()))::agreed);
  }

  /** Starts another node on the client's core. It joins no cluster yet. */
  NodeProcess addNode() throws IOException, InterruptedException {
    NodeProcess added = cluster.startNodes(Ports.free(1)).getFirst();
    Tool.run(List.of("taskset", "-a", "-p", "-c", Hammer.CLIENT_CORE, "" + added.pid()));
    return added;
  }

  NodeProcess node() {
    return cluster.nodes().getFirst();
  }

  /** Sets this many keys, and gives a hammer for them. */
  Hammer fill(int keys) throws IOException, InterruptedException {
    var hammer = new Hammer(node(), keys);
    hammer.fill(Hammer.SET);
    long loaded = node().require("DBSIZE").asLong();
    if (loaded != keys) {
      throw new IOException(node() + " has " + loaded + " keys after " + keys + " were loaded");
    }
    return hammer;
  }

  @Override
  public void close() {
    cluster.close();
  }
}
