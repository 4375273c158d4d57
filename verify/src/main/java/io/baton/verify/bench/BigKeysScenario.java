package io.baton.verify.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.cli.local.LocalCluster;
import io.baton.cli.local.NodeProcess;
import io.baton.net.Ports;
import io.baton.protocol.KeySlot;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/** One huge value of each type moves to another shard while a client adds to it. */
record BigKeysScenario(int elements, Set<DataType> types) implements Scenario {
  private static final Duration FIRST_WARM_UP = Duration.ofSeconds(2);
  private static final Duration WARM_UP = Duration.ofMillis(300);

  @Override
  public String description() {
    return String.format(
        Locale.ROOT,
        "Big keys: a value of %,d elements moves between two primaries, while one client adds to"
            + " it and one writes to each primary, each %,d times a second.",
        elements,
        Writer.PER_SECOND);
  }

  @Override
  public void run(Contender contender, Path dir, Results results)
      throws IOException, InterruptedException {
    try (var cluster = new LocalCluster(contender.program(dir), dir, Contender.DIRECTIVES)) {
      cluster.form(cluster.startNodes(Ports.free(2)), 2);
      Proc.awaitIdle(cluster.nodes());
      Duration warmUp = FIRST_WARM_UP;
      for (DataType type : types) {
        move(contender, cluster, type, warmUp, results);
        warmUp = WARM_UP;
      }
    }
  }

  private void move(
      Contender contender, LocalCluster cluster, DataType type, Duration warmUp, Results results)
      throws IOException, InterruptedException {
    NodeProcess source = cluster.nodes().getFirst();
    NodeProcess target = cluster.nodes().getLast();
    String key = keyOfShard(0, type.name());
    Filler.fill(source, type, _ -> key, 1, elements);

    var size = new AtomicInteger(elements);
    List<Writer> writers =
        List.of(
            bystander(0, source, target),
            bystander(1, target, source),
            new Writer(
                source,
                target,
                () -> type.add(key, size.get(), size.incrementAndGet()).getFirst()));
    var migration = new Migration(source, target, slotOf(key), slotOf(key));
    try (var load = new Load(writers)) {
      long errors = load.quietFor(warmUp).errors();
      results.add(contender, Metric.CLIENT_ERRORS, (double) errors);
      Load.Window<Migration.Outcome> window = migration.runUnder(load, contender);
      errors += window.errors();
      long arrived = type.elementsOf(key, target);
      if (arrived < size.get() - errors || arrived > size.get()) {
        throw new IOException(target + " has " + arrived + " elements instead of " + size);
      }
      record(results, contender, type, window);
    }
    target.require("UNLINK", key);
    cluster.awaitSettled();
  }

  private static void record(
      Results results, Contender contender, DataType type, Load.Window<Migration.Outcome> window) {
    String row = type.label() + ": ";
    List<Double> stalls = window.stallsMillis();
    results.add(contender, Metric.cost(row + "time, s", 2), window.result().time().toNanos() / 1e9);
    window.addTo(results, contender, type.label());
    results.add(contender, Metric.cost(row + "on the source, ms", 1), stalls.get(0));
    results.add(contender, Metric.cost(row + "on the target, ms", 1), stalls.get(1));
  }

  /** A client whose key stays where it is. */
  private static Writer bystander(int shard, NodeProcess owner, NodeProcess other)
      throws IOException {
    String[] write = {"SET", keyOfShard(shard, "stays"), Keys.VALUE};
    return new Writer(owner, other, () -> write);
  }

  /** The first shard starts with the lower half of the slots. */
  private static String keyOfShard(int shard, String prefix) {
    String key = prefix;
    for (int suffix = 0; slotOf(key) / (KeySlot.COUNT / 2) != shard; suffix++) {
      key = prefix + suffix;
    }
    return key;
  }

  private static int slotOf(String key) {
    return KeySlot.of(key.getBytes(US_ASCII));
  }
}
