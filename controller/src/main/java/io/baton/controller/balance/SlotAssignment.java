package io.baton.controller.balance;

import io.baton.controller.balance.Balancer.Role;
import io.baton.controller.balance.Balancer.Transfer;
import io.baton.controller.balance.Balancer.WeightedShard;
import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Where each slot is while a plan takes shape, and what that puts on each shard. */
final class SlotAssignment {
  private static final int NOBODY = -1;

  private final List<WeightedShard> shards;
  private final int[] origins = new int[KeySlot.COUNT];
  private final int[] owners;
  private final long[] sizes = new long[KeySlot.COUNT];
  private final long[] loads;
  private final long total;

  SlotAssignment(List<WeightedShard> shards, IntToLongFunction size) {
    this.shards = shards;
    this.loads = new long[shards.size()];
    Arrays.fill(origins, NOBODY);
    for (int i = 0; i < shards.size(); i++) {
      int shard = i;
      shards.get(i).slots().forEach(slot -> origins[slot] = shard);
    }
    this.owners = origins.clone();
    boolean nothingToWeigh = slots().allMatch(slot -> size.applyAsLong(slot) == 0);
    slots()
        .forEach(
            slot -> {
              sizes[slot] = nothingToWeigh ? 1 : size.applyAsLong(slot);
              loads[owners[slot]] += sizes[slot];
            });
    this.total = Arrays.stream(loads).sum();
  }

  /** The slots that have an owner. */
  IntStream slots() {
    return IntStream.range(0, KeySlot.COUNT).filter(slot -> origins[slot] != NOBODY);
  }

  int shardCount() {
    return shards.size();
  }

  SlotSet originalSlots(int shard) {
    return shards.get(shard).slots();
  }

  int owner(int slot) {
    return owners[slot];
  }

  long size(int slot) {
    return sizes[slot];
  }

  long load(int shard) {
    return loads[shard];
  }

  double weight(int shard) {
    return shards.get(shard).weight();
  }

  boolean isLeaving(int shard) {
    return weight(shard) == 0;
  }

  boolean gives(int shard) {
    return isLeaving(shard) || shards.get(shard).role() != Role.TAKES;
  }

  boolean takes(int shard) {
    return !isLeaving(shard) && shards.get(shard).role() != Role.GIVES;
  }

  boolean mayMove(int slot, int to) {
    return origins[slot] == to ? !isLeaving(to) : gives(origins[slot]) && takes(to);
  }

  void move(int slot, int to) {
    loads[owners[slot]] -= sizes[slot];
    loads[to] += sizes[slot];
    owners[slot] = to;
  }

  /** The shares, given that no slot can be split and that some shards keep all that they have. */
  double[] attainableShares() {
    long[] floors = new long[shardCount()];
    int[] heaviestFirst = byWeight();
    long[] ascending = slots().mapToLong(this::size).sorted().toArray();
    for (int i = 0; i < Math.min(ascending.length, heaviestFirst.length); i++) {
      floors[heaviestFirst[i]] = ascending[ascending.length - 1 - i];
    }
    for (int shard = 0; shard < floors.length; shard++) {
      floors[shard] = gives(shard) ? floors[shard] : loads[shard];
    }
    return shares(floors);
  }

  /** The shards that stay, best suited to a huge slot first: by weight, then by having one. */
  private int[] byWeight() {
    long[] largest = new long[shardCount()];
    slots().forEach(slot -> largest[owners[slot]] = Math.max(largest[owners[slot]], sizes[slot]));
    return staying()
        .sorted(
            Comparator.comparingDouble(this::weight)
                .thenComparingLong(shard -> largest[shard])
                .reversed())
        .mapToInt(Integer::intValue)
        .toArray();
  }

  /** Shares in proportion to the weights, except that none is below its floor. */
  double[] shares(long[] floors) {
    double[] shares = new double[shardCount()];
    double left = total;
    double weightLeft = shards.stream().mapToDouble(WeightedShard::weight).sum();
    Comparator<Integer> fullestFirst =
        Comparator.comparingDouble(shard -> -floors[shard] / weight(shard));
    for (int shard : staying().sorted(fullestFirst).toList()) {
      shares[shard] = Math.max((double) floors[shard], left * weight(shard) / weightLeft);
      left -= shares[shard];
      weightLeft -= weight(shard);
    }
    return shares;
  }

  /** The smallest share that any shard has by its weight. */
  double smallestShare() {
    double[] shares = shares(new long[shardCount()]);
    return staying().mapToDouble(shard -> shares[shard]).min().orElseThrow();
  }

  double squaredDeviation(double[] shares) {
    return staying().mapToDouble(s -> Math.pow((loads[s] - shares[s]) / total, 2)).sum() * total;
  }

  private Stream<Integer> staying() {
    return IntStream.range(0, shardCount()).filter(shard -> !isLeaving(shard)).boxed();
  }

  List<Transfer> transfers() {
    List<Transfer> transfers = new ArrayList<>();
    for (int from = 0; from < shardCount(); from++) {
      Map<Integer, BitSet> byTarget = new TreeMap<>();
      originalSlots(from)
          .filter(slot -> owners[slot] != origins[slot])
          .forEach(slot -> byTarget.computeIfAbsent(owners[slot], _ -> new BitSet()).set(slot));
      for (Map.Entry<Integer, BitSet> target : byTarget.entrySet()) {
        transfers.add(new Transfer(from, target.getKey(), SlotSet.copyOf(target.getValue())));
      }
    }
    return transfers;
  }
}
