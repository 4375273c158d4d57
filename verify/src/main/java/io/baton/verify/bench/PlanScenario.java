package io.baton.verify.bench;

import io.baton.controller.balance.Balancer;
import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** The controller's balancer on a cluster too large to start here. The peers have no such part. */
final class PlanScenario implements Scenario {
  private static final int SHARDS = 500;

  private final long[] bytes = new long[KeySlot.COUNT];

  PlanScenario(int keys) {
    var random = new SplittableRandom(0);
    double meanBytes = (double) keys * Keys.VALUE.length() / KeySlot.COUNT;
    Arrays.setAll(bytes, _ -> (long) (meanBytes * Math.exp(random.nextGaussian())));
  }

  @Override
  public String description() {
    return "Plan: %d shards whose slots have log-normal sizes are rebalanced by memory, on paper."
        .formatted(SHARDS);
  }

  @Override
  public void run(Contender contender, Path dir, Results results) {
    if (contender != Contender.BATON) {
      return;
    }
    List<Balancer.WeightedShard> shards = new ArrayList<>();
    for (int i = 0; i < SHARDS; i++) {
      SlotSet slots =
          SlotSet.range(i * KeySlot.COUNT / SHARDS, (i + 1) * KeySlot.COUNT / SHARDS - 1);
      shards.add(new Balancer.WeightedShard(slots, 1, Balancer.Role.GIVES_AND_TAKES));
    }
    long start = System.nanoTime();
    List<Balancer.Transfer> plan = Balancer.plan(shards, slot -> bytes[slot], slot -> bytes[slot]);
    results.add(contender, Metric.cost("Planning, ms", 0), (System.nanoTime() - start) / 1e6);

    long[] loads = shards.stream().mapToLong(shard -> bytesIn(shard.slots())).toArray();
    double mean = Arrays.stream(loads).average().orElseThrow();
    double surplus = Arrays.stream(loads).mapToDouble(load -> Math.max(0, load - mean)).sum();
    long moved = 0;
    for (Balancer.Transfer transfer : plan) {
      long size = bytesIn(transfer.slots());
      loads[transfer.from()] -= size;
      loads[transfer.to()] += size;
      moved += size;
    }
    double worst = Arrays.stream(loads).mapToDouble(l -> Math.abs(l / mean - 1)).max().orElse(0);
    results.add(contender, Metric.cost("Furthest from the mean, %", 1), 100 * worst);
    results.add(contender, Metric.cost("Data moved / least possible", 2), moved / surplus);
  }

  private long bytesIn(SlotSet slots) {
    return slots.toBitSet().stream().mapToLong(slot -> bytes[slot]).sum();
  }
}
