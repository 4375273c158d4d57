package io.baton.node.keystats;

import io.baton.store.bytes.Slice;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the frequent names in a stream, by Misra and Gries's method in small buckets. A name with
 * more than a fifth of its bucket's weight is sure to stay, and no count is ever too high.
 */
public final class HeavyHitters {
  /** Longer names are told apart by their hashes, and shown cut. */
  static final int MAX_NAME_BYTES = 256;

  private static final int WAYS = 4;
  private static final int BUCKET_BITS = 6;

  private final @Nullable Counter[] counters = new Counter[WAYS << BUCKET_BITS];

  /** A name in a database, and its weight. */
  public record Hitter(int database, Slice name, long weight) {}

  private static final class Counter {
    private final byte[] name = new byte[MAX_NAME_BYTES];
    private int length;
    private int database;
    private long hash;

    /** What is left after cancelling out against other names. At zero it gives up its place. */
    private long votes;

    private long weight;
  }

  /** Allocates nothing once every counter has been used. */
  void add(int database, byte[] bytes, int offset, int length, int weight) {
    long hash = database + 1L;
    for (int i = 0; i < length; i++) {
      hash = (hash ^ bytes[offset + i]) * 0x9e3779b97f4a7c15L;
      hash ^= hash >>> 29;
    }
    int first = WAYS * (int) ((hash * 0x9e3779b97f4a7c15L) >>> (Long.SIZE - BUCKET_BITS));
    Counter weakest = counter(first);
    for (int way = first; way < first + WAYS; way++) {
      Counter counter = counter(way);
      if (counter.hash == hash && counter.weight > 0) {
        counter.votes += weight;
        counter.weight += weight;
        return;
      }
      weakest = counter.votes < weakest.votes ? counter : weakest;
    }
    long cancelled = Math.min(weight, weakest.votes);
    for (int way = first; way < first + WAYS; way++) {
      counter(way).votes -= cancelled;
    }
    if (cancelled < weight) {
      weakest.hash = hash;
      weakest.database = database;
      weakest.length = Math.min(length, MAX_NAME_BYTES);
      System.arraycopy(bytes, offset, weakest.name, 0, weakest.length);
      weakest.votes = weight - cancelled;
      weakest.weight = weight;
    }
  }

  /** The heaviest names, heaviest first. */
  List<Hitter> top(int count) {
    return Stream.of(counters)
        .filter(counter -> counter != null && counter.weight > 0)
        .map(c -> new Hitter(c.database, Slice.of(Arrays.copyOf(c.name, c.length)), c.weight))
        .sorted(Comparator.comparingLong(Hitter::weight).reversed())
        .limit(count)
        .toList();
  }

  void clear() {
    for (Counter counter : counters) {
      if (counter != null) {
        counter.votes = 0;
        counter.weight = 0;
      }
    }
  }

  private Counter counter(int index) {
    Counter counter = counters[index];
    if (counter == null) {
      counter = new Counter();
      counters[index] = counter;
    }
    return counter;
  }
}
