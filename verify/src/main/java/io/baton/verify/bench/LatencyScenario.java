package io.baton.verify.bench;

import io.baton.cli.local.NodeProcess;
import io.baton.remote.admin.Waiting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;

/** The tail of latency at a fixed rate: on a new node, at rest, and during its own chores. */
record LatencyScenario(int keys) implements Scenario {
  private static final Duration PHASE = Duration.ofSeconds(4);

  @Override
  public String description() {
    return String.format(
        Locale.ROOT, "Latency of %,d SETs a second on %,d keys.", Metronome.PER_SECOND, keys);
  }

  @Override
  public void run(Contender contender, Path dir, Results results)
      throws IOException, InterruptedException {
    String thread = Files.readSymbolicLink(Path.of("/proc/thread-self")).getFileName().toString();
    Tool.run(List.of("taskset", "-p", "-c", Hammer.CLIENT_CORE, thread));
    var random = new SplittableRandom(0);
    IntSupplier anyKey = () -> random.nextInt(keys);
    try (var cold = LoneNode.launch(contender, dir)) {
      cold.takeSlots();
      try (var client = new Metronome(cold.node().endpoint())) {
        add(results, contender, "Just started", client.play(PHASE, anyKey));
      }
    }
    try (var lone = LoneNode.launch(contender, dir)) {
      lone.takeSlots();
      lone.cluster().awaitSettled();
      NodeProcess node = lone.node();
      try (var client = new Metronome(node.endpoint())) {
        add(results, contender, "Just ready", client.play(PHASE, anyKey));
        Hammer hammer = lone.fill(keys);
        Proc.awaitIdle(node.process());
        client.play(PHASE.dividedBy(2), anyKey);
        add(results, contender, "At rest", client.play(PHASE, anyKey));
        add(
            results,
            contender,
            "Growing",
            client.play(PHASE, IntStream.range(keys, 2 * keys).iterator()::nextInt));

        hammer.withKeys(keys / 5).fill("SET doomed:__rand_int__ __data__ PX " + PHASE.toMillis());
        Thread.sleep(PHASE.dividedBy(4));
        add(results, contender, "Expiring", client.play(PHASE, anyKey));
        Waiting.until(
            Duration.ofMinutes(2),
            () ->
                Optional.of(node.info("keyspace").toString())
                    .filter(text -> !text.contains("expires=0,")));

        // The reply is not awaited, so that the wait for a fork counts.
        try (var operator = node.connect()) {
          operator.send("BGSAVE");
          operator.flush();
          add(results, contender, "Saving", client.play(PHASE, anyKey));
        }
        node.process().children().forEach(ProcessHandle::destroyForcibly);
      }
    } finally {
      Tool.run(
          List.of("taskset", "-p", "-c", Hammer.SERVER_CORE + "," + Hammer.CLIENT_CORE, thread));
    }
  }

  private static void add(Results results, Contender contender, String phase, Histogram nanos) {
    results.add(
        contender, Metric.cost(phase + ": p99.9, ms", 2), nanos.getValueAtPercentile(99.9) / 1e6);
    results.add(contender, Metric.cost(phase + ": worst, ms", 1), nanos.getMaxValue() / 1e6);
  }
}
