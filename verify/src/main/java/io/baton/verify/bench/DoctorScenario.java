package io.baton.verify.bench;

import io.baton.cli.local.LocalCluster;
import io.baton.cli.local.NodeProcess;
import io.baton.cli.local.ServerProgram;
import io.baton.doctor.Doctor;
import io.baton.doctor.Finding;
import io.baton.net.Ports;
import io.baton.protocol.KeySlot;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** How long baton doctor takes on a large cluster, and how soon it knows of a hot key. */
record DoctorScenario(int keys) implements Scenario {
  private static final int SHARDS = 3;
  private static final int TRIALS = 5;
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  @Override
  public String description() {
    return String.format(Locale.ROOT, "The doctor on %d shards with %,d keys.", SHARDS, keys);
  }

  @Override
  public void run(Contender contender, Path dir, Results results)
      throws IOException, InterruptedException {
    if (contender != Contender.BATON) {
      return;
    }
    try (var cluster = new LocalCluster(contender.program(), dir, Contender.DIRECTIVES)) {
      cluster.form(cluster.startNodes(Ports.free(SHARDS)), SHARDS);
      for (int shard = 0; shard < SHARDS; shard++) {
        new Keys(keys, firstSlotOf(shard), firstSlotOf(shard + 1) - 1)
            .loadInto(cluster.nodes().get(shard));
      }
      Proc.awaitIdle(cluster.nodes());
      NodeProcess node = cluster.nodes().getFirst();
      Keys owned = new Keys(1000, 0, firstSlotOf(1) - 1);
      for (int trial = 0; trial < TRIALS; trial++) {
        results.add(contender, Metric.cost("baton doctor, s", 2), secondsToExamine(node));
        results.add(
            contender,
            Metric.cost("Until a hot key is found, s", 2),
            secondsToFind(node, owned.get(trial)));
      }
    }
  }

  private static int firstSlotOf(int shard) {
    return shard * KeySlot.COUNT / SHARDS;
  }

  private double secondsToExamine(NodeProcess node) throws IOException, InterruptedException {
    List<String> command =
        ServerProgram.batonCommand(List.of("doctor", node.endpoint().toString()));
    long start = System.nanoTime();
    Process doctor = new ProcessBuilder(command).redirectErrorStream(true).start();
    String report = doctor.inputReader().readAllAsString();
    doctor.waitFor();
    if (!report.contains("Keys: %,d.".formatted(keys))) {
      throw new IOException("the doctor did not see all keys: " + report);
    }
    return (System.nanoTime() - start) / 1e9;
  }

  private static double secondsToFind(NodeProcess node, String key)
      throws IOException, InterruptedException {
    long start = System.nanoTime();
    Process reader =
        new ProcessBuilder(
                "valkey-benchmark", "-p", "" + node.endpoint().port(), "-c", "1", "-l", "GET", key)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start();
    try {
      while (Doctor.examine(node.endpoint(), Duration.ZERO).findings().stream()
          .noneMatch(
              found -> found.kind() == Finding.Kind.HOT_KEY && found.evidence().contains(key))) {
        if (System.nanoTime() - start > PATIENCE.toNanos()) {
          throw new IOException("the doctor did not find " + key);
        }
      }
      return (System.nanoTime() - start) / 1e9;
    } finally {
      reader.destroyForcibly().waitFor();
    }
  }
}
