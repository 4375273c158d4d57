package io.baton.controller.balance;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.controller.balance.Balancer.Role;
import io.baton.controller.balance.Balancer.Transfer;
import io.baton.controller.balance.Balancer.WeightedShard;
import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntToLongFunction;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class BalancerTest {
  private static final long[] ONES = sizes(_ -> 1);

  @Test
  void aFourthShardGetsExactlyItsQuarterInTwoRanges() {
    List<WeightedShard> shards = even(3, Role.GIVES);
    shards.add(new WeightedShard(SlotSet.EMPTY, 1, Role.TAKES));
    List<SlotSet> after = apply(shards, plan(shards, ONES));
    assertThat(after).allMatch(slots -> slots.size() == 4096);
    assertThat(after.stream().map(slots -> slots.ranges().size())).containsExactly(1, 1, 1, 2);
  }

  @Test
  void aShardThatLeavesGivesEverySlotAndNoOtherSlotMoves() {
    List<WeightedShard> shards = even(3, Role.TAKES);
    shards.set(1, new WeightedShard(shards.get(1).slots(), 0, Role.GIVES));
    assertThat(apply(shards, plan(shards, ONES)))
        .containsExactly(SlotSet.range(0, 8191), SlotSet.EMPTY, SlotSet.range(8192, 16383));
  }

  @Test
  void balancingSlotsMovesTheOnesWithLeastData() {
    List<WeightedShard> shards = even(1, Role.GIVES);
    shards.add(new WeightedShard(SlotSet.EMPTY, 1, Role.TAKES));
    SlotSet light = SlotSet.range(3000, 3000 + 8191);
    assertThat(Balancer.plan(shards, _ -> 1, slot -> light.contains(slot) ? 1 : 100))
        .containsExactly(new Transfer(0, 1, light));
  }

  @Test
  void aSlotLargerThanAShareStaysAloneAndTheRestIsEvened() {
    long[] sizes = sizes(slot -> slot == 7 ? 1_000_000 : 10);
    List<WeightedShard> shards = even(3, Role.GIVES_AND_TAKES);
    List<SlotSet> after = apply(shards, plan(shards, sizes));
    assertThat(after.getFirst()).isEqualTo(SlotSet.of(7));
    assertThat(after.get(1).size()).isBetween(8191, 8192);
  }

  @Test
  void aBalancedClusterIsLeftAlone() {
    assertThat(plan(even(7, Role.GIVES_AND_TAKES), ONES)).isEmpty();
    assertThat(plan(even(7, Role.GIVES_AND_TAKES), sizes(_ -> 0))).isEmpty();
  }

  @Property(tries = 30)
  void fineSlotsMoveNoMoreThanMustMoveInFewRanges(
      @ForAll long seed, @ForAll @IntRange(min = 2, max = 40) int count) {
    var random = new SplittableRandom(seed);
    int hotspot = random.nextInt(KeySlot.COUNT);
    long[] sizes = sizes(slot -> random.nextLong(Math.abs(slot - hotspot) < 2000 ? 500 : 100));
    List<WeightedShard> shards = uneven(count, random);
    List<Transfer> plan = plan(shards, sizes);
    List<SlotSet> after = apply(shards, plan);

    assertThat(worstDeviation(shards, after, sizes)).isLessThan(0.05);
    assertThat(moved(plan, sizes)).isLessThan(leastThatMustMove(shards, sizes) + 500.0 * count);
    assertThat(plan.size()).isLessThan(count);
    assertThat(after.stream().mapToInt(slots -> slots.ranges().size()).sum()).isLessThan(4 * count);
  }

  @Property(tries = 40)
  void skewedSlotsEndWithinFivePercentAndMoveLittleMoreThanMustMove(
      @ForAll long seed, @ForAll @IntRange(min = 2, max = 16) int count) {
    var random = new SplittableRandom(seed);
    long[] sizes = sizes(_ -> random.nextLong(200));
    List<WeightedShard> shards = uneven(count, random);
    // As much again lies in a few slots, of up to half the smallest share each.
    long half = (long) (Arrays.stream(sizes).sum() / totalWeight(shards));
    for (long left = Arrays.stream(sizes).sum(); left > 0; ) {
      int slot = random.nextInt(3000);
      left += sizes[slot];
      sizes[slot] = random.nextLong(half);
      left -= sizes[slot];
    }
    List<Transfer> plan = plan(shards, sizes);

    assertThat(worstDeviation(shards, apply(shards, plan), sizes)).isLessThan(0.05);
    assertThat(moved(plan, sizes)).isLessThan(1.25 * leastThatMustMove(shards, sizes) + half);
  }

  @Property(tries = 50)
  void anyPlanKeepsToTheRolesAndEmptiesTheShardsThatLeave(
      @ForAll long seed, @ForAll @IntRange(min = 2, max = 12) int count) {
    var random = new SplittableRandom(seed);
    int rarity = 1 << random.nextInt(16);
    long[] sizes = sizes(_ -> random.nextInt(rarity) == 0 ? 1L << random.nextInt(30) : 0);
    List<WeightedShard> shards = uneven(count, random);
    for (int i = 1; i < count; i++) {
      Role role = List.of(Role.values()).get(random.nextInt(3));
      shards.set(i, new WeightedShard(shards.get(i).slots(), shards.get(i).weight(), role));
    }
    List<Transfer> plan = plan(shards, sizes);
    List<SlotSet> after = apply(shards, plan);

    for (Transfer transfer : plan) {
      WeightedShard from = shards.get(transfer.from());
      assertThat(from.role() != Role.TAKES || from.weight() == 0).isTrue();
      assertThat(shards.get(transfer.to()).role()).isNotEqualTo(Role.GIVES);
    }
    for (int i = 0; i < count; i++) {
      assertThat(shards.get(i).weight() > 0 || after.get(i).isEmpty()).isTrue();
    }
  }

  @Test
  void fiveHundredShardsEndWithinFivePercent() {
    var random = new SplittableRandom(1);
    long[] sizes = sizes(slot -> (long) (1000 * Math.exp(random.nextGaussian() / 2 + slot / 16e3)));
    List<WeightedShard> shards = even(500, Role.GIVES_AND_TAKES);
    List<Transfer> plan = plan(shards, sizes);
    assertThat(worstDeviation(shards, apply(shards, plan), sizes)).isLessThan(0.05);
    assertThat(moved(plan, sizes)).isLessThan(1.25 * leastThatMustMove(shards, sizes));
  }

  private static long[] sizes(IntToLongFunction size) {
    return IntStream.range(0, KeySlot.COUNT).mapToLong(size).toArray();
  }

  private static List<WeightedShard> even(int count, Role role) {
    List<WeightedShard> shards = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      int next = (i + 1) * KeySlot.COUNT / count;
      shards.add(new WeightedShard(SlotSet.range(i * KeySlot.COUNT / count, next - 1), 1, role));
    }
    return shards;
  }

  /** Ranges of any length, even none, and weights from 0 to 3. The first shard stays. */
  private static List<WeightedShard> uneven(int count, RandomGenerator random) {
    int[] ends = random.ints(count, 0, KeySlot.COUNT).sorted().toArray();
    ends[count - 1] = KeySlot.COUNT;
    List<WeightedShard> shards = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      int first = i == 0 ? 0 : ends[i - 1];
      SlotSet slots = first == ends[i] ? SlotSet.EMPTY : SlotSet.range(first, ends[i] - 1);
      shards.add(new WeightedShard(slots, random.nextInt(i == 0 ? 1 : 0, 4), Role.GIVES_AND_TAKES));
    }
    return shards;
  }

  private static List<Transfer> plan(List<WeightedShard> shards, long[] sizes) {
    return Balancer.plan(shards, slot -> sizes[slot], slot -> sizes[slot]);
  }

  private static List<SlotSet> apply(List<WeightedShard> shards, List<Transfer> plan) {
    List<SlotSet> after = new ArrayList<>(shards.stream().map(WeightedShard::slots).toList());
    for (Transfer transfer : plan) {
      assertThat(transfer.slots().minus(shards.get(transfer.from()).slots()).isEmpty()).isTrue();
      after.set(transfer.from(), after.get(transfer.from()).minus(transfer.slots()));
      after.set(transfer.to(), after.get(transfer.to()).union(transfer.slots()));
    }
    assertThat(after.stream().mapToInt(SlotSet::size).sum()).isEqualTo(KeySlot.COUNT);
    return after;
  }

  private static double sum(SlotSet slots, long[] sizes) {
    return slots.toBitSet().stream().mapToLong(slot -> sizes[slot]).sum();
  }

  private static double moved(List<Transfer> plan, long[] sizes) {
    return plan.stream().mapToDouble(transfer -> sum(transfer.slots(), sizes)).sum();
  }

  private static double totalWeight(List<WeightedShard> shards) {
    return shards.stream().mapToDouble(WeightedShard::weight).sum();
  }

  private static double share(WeightedShard shard, List<WeightedShard> shards, long[] sizes) {
    return Arrays.stream(sizes).sum() * shard.weight() / totalWeight(shards);
  }

  /** Whatever lies above a share must go, even if slots could be split. */
  private static double leastThatMustMove(List<WeightedShard> shards, long[] sizes) {
    return shards.stream()
        .mapToDouble(shard -> Math.max(0, sum(shard.slots(), sizes) - share(shard, shards, sizes)))
        .sum();
  }

  private static double worstDeviation(
      List<WeightedShard> shards, List<SlotSet> after, long[] sizes) {
    return IntStream.range(0, shards.size())
        .filter(i -> shards.get(i).weight() > 0)
        .mapToDouble(i -> sum(after.get(i), sizes) / share(shards.get(i), shards, sizes))
        .map(ratio -> Math.abs(ratio - 1))
        .max()
        .orElseThrow();
  }
}
