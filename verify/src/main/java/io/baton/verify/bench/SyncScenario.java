package io.baton.verify.bench;

import io.baton.cli.local.LocalCluster;
import io.baton.cli.local.LocalController;
import io.baton.cli.local.LocalGroup;
import io.baton.cli.local.NodeProcess;
import io.baton.cli.local.ServerProgram;
import io.baton.controller.model.Request;
import io.baton.net.Ports;
import io.baton.protocol.KeySlot;
import io.baton.remote.admin.ClusterFormation;
import io.baton.remote.admin.Waiter;
import io.baton.remote.admin.Waiting;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * What synchronous mode costs beside the asynchronous one and Valkey's WAIT, and how soon it
 * recovers.
 */
record SyncScenario(int keys) implements Scenario {
  private static final String READ = "GET {read}:__rand_int__";
  private static final int BACKGROUND_WRITES_A_SECOND = 1000;
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  @Override
  public String description() {
    return String.format(
        Locale.ROOT,
        "Synchronous mode: a primary on one core, and its replica and valkey-benchmark on another;"
            + " %d connections, %,d keys of %d bytes. Beside the reads, another slot is written %,d"
            + " times a second.",
        Hammer.CONNECTIONS,
        keys,
        Keys.VALUE.length(),
        BACKGROUND_WRITES_A_SECOND);
  }

  @Override
  public void run(Contender contender, Path dir, Results results)
      throws IOException, InterruptedException {
    try (var lone = LoneNode.start(contender, dir)) {
      NodeProcess primary = lone.node();
      NodeProcess replica = lone.addNode();
      var formation = new ClusterFormation(Waiter.sleeping(PATIENCE));
      formation.introduce(lone.cluster().nodes());
      formation.replicate(replica, primary);
      lone.cluster().awaitSettled();
      Hammer hammer = lone.fill(keys);
      Metric confirmed = rate("SET that the replica has, no pipeline");
      if (contender != Contender.BATON) {
        // Each pair is sent at once, and counts as two requests.
        results.add(
            contender,
            confirmed,
            hammer.measure(Hammer.SET + " ; WAIT 1 0", keys / 5, "-P", "1").perSecond() / 2);
        return;
      }
      hammer.fill(READ.replace("GET", "SET") + " __data__");
      double[] async = measurePipelines(hammer);
      setSync(primary);
      double[] sync = measurePipelines(hammer);
      List<String> labels = List.of("SET, pipeline 16", "GET of a slot that nobody writes");
      for (int i = 0; i < labels.size(); i++) {
        results.add(contender, rate(labels.get(i) + ", async"), async[i]);
        results.add(contender, rate(labels.get(i) + ", sync"), sync[i]);
        results.add(
            contender,
            new Metric(labels.get(i) + ": sync / async", 2, Metric.Kind.RATE),
            sync[i] / async[i]);
      }
      results.add(
          contender, confirmed, hammer.measure(Hammer.SET, keys / 10, "-P", "1").perSecond());
    }
    crashInCluster(dir.resolve("cluster"), results);
    crashInGroup(dir.resolve("group"), results);
  }

  private double[] measurePipelines(Hammer hammer) throws IOException, InterruptedException {
    double writes = hammer.measure(Hammer.SET, keys).perSecond();
    Process writer =
        hammer.keepDriving(
            "SET {written} __data__",
            "-c",
            "1",
            "-P",
            "1",
            "--rps",
            "" + BACKGROUND_WRITES_A_SECOND);
    try {
      hammer.drive(READ, keys);
      return new double[] {writes, hammer.drive(READ, 2 * keys).perSecond()};
    } finally {
      writer.destroyForcibly();
    }
  }

  private static void crashInCluster(Path dir, Results results)
      throws IOException, InterruptedException {
    try (var cluster = new LocalCluster(ServerProgram.baton(), dir, Contender.DIRECTIVES)) {
      List<NodeProcess> nodes = cluster.startNodes(Ports.free(4));
      cluster.form(nodes, 3);
      crash(nodes.getFirst(), nodes.getLast(), "a cluster", results);
    }
  }

  private static void crashInGroup(Path dir, Results results)
      throws IOException, InterruptedException {
    List<Ports> ports = Ports.free(3);
    try (var group =
            LocalGroup.start(
                ServerProgram.baton(), dir, ports.subList(0, 2), _ -> Contender.DIRECTIVES);
        var controller =
            LocalController.start(dir.resolve("controller"), ports.getLast().client())) {
      NodeProcess primary = group.awaitSettled();
      controller.require(
          new Request.Adopt(primary.endpoint().toString()), new PrintWriter(Writer.nullWriter()));
      crash(primary, group.nodes().getLast(), "a group", results);
    }
  }

  private static void crash(NodeProcess primary, NodeProcess replica, String where, Results results)
      throws IOException, InterruptedException {
    setSync(primary);
    Keys keys = new Keys(100, 0, KeySlot.COUNT / 4);
    keys.loadInto(primary);
    Duration outage = FailoverScenario.crash(primary, replica, keys);
    results.add(
        Contender.BATON,
        Metric.cost("kill -9 in " + where + ": until writes succeed, s", 2),
        outage.toNanos() / 1e9);
  }

  private static void setSync(NodeProcess primary) throws IOException, InterruptedException {
    primary.require("CONFIG", "SET", "replication-mode", "sync");
    Waiting.until(
        PATIENCE,
        () ->
            "in_sync".equals(primary.info("replication").get("sync_state"))
                ? Optional.empty()
                : Optional.of(primary + " has no in-sync replica"));
  }

  private static Metric rate(String work) {
    return new Metric(work + ": a second", 0, Metric.Kind.RATE);
  }
}
