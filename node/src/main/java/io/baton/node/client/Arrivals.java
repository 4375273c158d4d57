package io.baton.node.client;

import io.baton.node.call.Batch;
import io.baton.runtime.Scheduler;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/**
 * The clients from which a few requests have arrived in this turn. Those run at its end, in batches
 * that span clients, so that clients without a pipeline share their waits for memory too.
 */
public final class Arrivals {
  /** A longer input fills a batch by itself, and is not worth copying. */
  static final int MAX_BYTES = 4096;

  private final Scheduler scheduler;
  private final Batch batch;
  private final Runnable runAll = this::runAll;
  private final Queue<Pipeline> waiting = new ArrayDeque<>();
  private final List<Pipeline> parsed = new ArrayList<>();

  /**
   * @param scheduler one that goes on during a busy script, when clients must still be answered
   */
  public Arrivals(Scheduler scheduler, Batch batch) {
    this.scheduler = scheduler;
    this.batch = batch;
  }

  void add(Pipeline pipeline) {
    if (waiting.isEmpty()) {
      scheduler.endOfTurn(runAll);
    }
    waiting.add(pipeline);
  }

  private void runAll() {
    while (!waiting.isEmpty()) {
      batch.clear();
      parsed.clear();
      // One that may not fit waits for the next batch, or its rest would be a batch of its own.
      for (int most = 0; !waiting.isEmpty() && batch.hasRoomFor(most); ) {
        Pipeline pipeline = waiting.remove();
        most = Math.max(most, pipeline.parseInto(batch));
        parsed.add(pipeline);
      }
      batch.prepareToRun();
      for (int i = 0; i < parsed.size(); i++) {
        parsed.get(i).resume();
      }
    }
    parsed.clear();
  }
}
