package io.baton.controller.balance;

import io.baton.protocol.SlotSet;
import java.util.List;
import java.util.function.IntToLongFunction;

/**
 * Gives each shard its share of some quantity, moving as little of it as it can and in few ranges.
 * It works from coarse to fine: {@link LargeSlots}, then {@link SmallSlots}, then {@link Repair}.
 */
public final class Balancer {
  /** A plan that brings the shards no closer to their shares is dropped. */
  private static final double MIN_GAIN = 1e-9;

  /** Which way a shard's slots may go. */
  public enum Role {
    GIVES,
    TAKES,
    GIVES_AND_TAKES
  }

  /** A shard's share is in proportion to its weight. With a weight of 0 it gives up every slot. */
  public record WeightedShard(SlotSet slots, double weight, Role role) {}

  /** Slots that go from one shard to another. Shards are named by their positions in the list. */
  public record Transfer(int from, int to, SlotSet slots) {}

  private Balancer() {}

  /**
   * Plans the moves. No slot moves twice.
   *
   * @param shards of which at least one takes slots and has a weight
   * @param size the quantity to balance. If there is none at all, slots are counted instead
   * @param bytes what it costs to move a slot
   */
  public static List<Transfer> plan(
      List<WeightedShard> shards, IntToLongFunction size, IntToLongFunction bytes) {
    var layout = new SlotAssignment(shards, size);
    double[] attainable = layout.attainableShares();
    double before = layout.squaredDeviation(attainable);
    LargeSlots large = new LargeSlots(layout);
    new SmallSlots(layout, large, bytes).spread();
    new Repair(layout, attainable).run();
    boolean evacuates = shards.stream().anyMatch(s -> s.weight == 0 && !s.slots.isEmpty());
    boolean improves = layout.squaredDeviation(attainable) < before - MIN_GAIN;
    return evacuates || improves ? layout.transfers() : List.of();
  }
}
