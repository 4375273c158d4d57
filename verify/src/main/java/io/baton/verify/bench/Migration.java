package io.baton.verify.bench;

import io.baton.cli.local.NodeProcess;
import io.baton.remote.admin.SlotMove;
import io.baton.remote.admin.Waiting;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;

/** A move of a range of slots, by whichever command a server has for moving them atomically. */
record Migration(NodeProcess source, NodeProcess target, int first, int last) {
  private static final Duration LIMIT = Duration.ofMinutes(2);
  private static final Duration AFTERMATH = Duration.ofSeconds(1);

  /**
   * A move that succeeded.
   *
   * @param holdMillis how long the handover held writes, if the server says
   */
  record Outcome(Duration time, OptionalDouble holdMillis) {}

  Migration reversed() {
    return new Migration(target, source, first, last);
  }

  /** The window outlasts the job, because a source may stall when it frees what it gave away. */
  Load.Window<Outcome> runUnder(Load load, Contender contender)
      throws IOException, InterruptedException {
    return load.during(
        () -> {
          Outcome outcome = run(contender);
          Thread.sleep(AFTERMATH);
          return outcome;
        });
  }

  /** Runs it under load, and adds its rows. The processor time is that of these nodes together. */
  Load.Window<?> measure(
      Load load, List<NodeProcess> nodes, Contender contender, Results results, String which)
      throws IOException, InterruptedException {
    Duration cpuBefore = Proc.cpuTime(nodes);
    Load.Window<Outcome> window = runUnder(load, contender);
    Duration cpu = Proc.cpuTime(nodes).minus(cpuBefore);
    Outcome outcome = window.result();
    results.add(contender, Metric.cost(which + ": time, s", 2), outcome.time().toNanos() / 1e9);
    results.add(contender, Metric.cost(which + ": CPU, s", 2), cpu.toNanos() / 1e9);
    outcome
        .holdMillis()
        .ifPresent(hold -> results.add(contender, Metric.cost(which + ": hold, ms", 2), hold));
    window.addTo(results, contender, which);
    return window;
  }

  /** Runs until the job reports success. */
  Outcome run(Contender contender) throws IOException, InterruptedException {
    long start = System.nanoTime();
    OptionalDouble holdMillis =
        switch (contender) {
          case BATON, VALKEY -> migrateSlots();
          case REDIS -> importSlots();
        };
    return new Outcome(Duration.ofNanos(System.nanoTime() - start), holdMillis);
  }

  private OptionalDouble migrateSlots() throws IOException, InterruptedException {
    SlotMove.Status job = SlotMove.start(source, target, first, last).awaitEnd(LIMIT);
    if (!job.hasSucceeded()) {
      throw new IOException("the move from " + source + " failed: " + job.text("message"));
    }
    return job.fields().containsKey("hold_usec")
        ? OptionalDouble.of(job.number("hold_usec") / 1e3)
        : OptionalDouble.empty();
  }

  /** Redis's job starts at the target. Its source reports the hold, in whole milliseconds. */
  private OptionalDouble importSlots() throws IOException, InterruptedException {
    String id = target.require("CLUSTER", "MIGRATION", "IMPORT", "" + first, "" + last).asText();
    Waiting.until(LIMIT, () -> unfinished(target, id));
    Waiting.until(LIMIT, () -> unfinished(source, id));
    return OptionalDouble.of((double) task(source, id).number("write_pause_ms"));
  }

  private static Optional<String> unfinished(NodeProcess node, String id) throws IOException {
    SlotMove.Status task = task(node, id);
    return task.text("state").equals("completed")
        ? Optional.empty()
        : Optional.of(node + " has the move " + task.text("state") + " " + task.text("last_error"));
  }

  private static SlotMove.Status task(NodeProcess node, String id) throws IOException {
    return new SlotMove.Status(
        node.require("CLUSTER", "MIGRATION", "STATUS", "ID", id).asList().getFirst().asMap());
  }
}
