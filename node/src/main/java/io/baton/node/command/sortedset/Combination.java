package io.baton.node.command.sortedset;

import static io.baton.store.sortedset.SortedSetValue.NO_SCORE;

import io.baton.store.Draft;
import io.baton.store.Keyspace;
import io.baton.store.Store;
import io.baton.store.bytes.ArrayBytes;
import io.baton.store.bytes.Slice;
import io.baton.store.hash.Element;
import io.baton.store.hash.HashValue;
import io.baton.store.hash.SetValue;
import io.baton.store.sortedset.SortedSetValue;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.List;
import java.util.function.ObjDoubleConsumer;
import java.util.function.ToDoubleFunction;

/** The union, intersection or difference of weighted sources. */
final class Combination {
  /** Up to so many sources, a union asks each of them for each member. */
  private static final int FEW_SOURCES = 4;

  record Input(Source source, double weight) {}

  /** What becomes of two scores of one member. */
  enum Aggregate {
    SUM,
    MIN,
    MAX,
    /** A sum in which every score counts as 1. */
    COUNT;

    double of(double first, double second) {
      return switch (this) {
        case SUM, COUNT -> zeroIfNaN(first + second);
        case MIN -> second < first ? second : first;
        case MAX -> second > first ? second : first;
      };
    }
  }

  private final Store store;
  private final List<Input> inputs;

  /** Scores are aggregated in this order, as in Valkey, so that sums round alike. */
  private final List<Input> smallestFirst;

  private final Aggregate aggregate;

  Combination(Store store, List<Input> inputs, Aggregate aggregate) {
    this.store = store;
    this.inputs = inputs;
    this.aggregate = aggregate;
    smallestFirst =
        inputs.stream().sorted(Comparator.comparingLong(input -> input.source().size())).toList();
  }

  Aggregate aggregate() {
    return aggregate;
  }

  void union(SortedSetValue result) {
    if (inputs.size() > FEW_SOURCES) {
      unionThroughHash(result);
      return;
    }
    for (int i = 0; i < smallestFirst.size(); i++) {
      Input input = smallestFirst.get(i);
      List<Input> later = smallestFirst.subList(i + 1, smallestFirst.size());
      input
          .source()
          .forEach(
              (member, score) ->
                  result.update(
                      member,
                      old ->
                          Double.isNaN(old)
                              ? withAnyOf(later, member, weigh(input, score))
                              : NO_SCORE));
    }
  }

  void intersection(SortedSetValue result) {
    smallestFirst
        .getFirst()
        .source()
        .forEach(
            (member, score) -> {
              double common = scoreInAll(member, score);
              if (!Double.isNaN(common)) {
                result.put(member, common);
              }
            });
  }

  long countIntersection(long limit) {
    long[] count = {0};
    long cursor = 0;
    do {
      cursor =
          smallestFirst
              .getFirst()
              .source()
              .scan(
                  cursor,
                  limit - count[0],
                  (member, score) -> count[0] += Double.isNaN(scoreInAll(member, score)) ? 0 : 1);
    } while (cursor != 0 && count[0] < limit);
    return Math.min(count[0], limit);
  }

  /** Costs no more than the members of all the sources together, however many sources there are. */
  void difference(SortedSetValue result) {
    Source first = inputs.getFirst().source();
    List<Source> others = inputs.stream().skip(1).map(Input::source).toList();
    long total = first.size() + others.stream().mapToLong(Source::size).sum();
    if (first.size() * others.size() <= 2 * total) {
      addUnless(first, others, result);
      return;
    }
    try (Draft draft = new Draft(store);
        SetValue excluded = SetValue.edit(draft.keyspace(), draft.key())) {
      others.forEach(other -> other.forEach((member, _) -> excluded.add(member)));
      addUnless(first, List.of(new Source.Plain(excluded)), result);
    }
  }

  private static void addUnless(Source source, List<Source> others, SortedSetValue result) {
    source.forEach(
        (member, score) -> {
          for (Source other : others) {
            if (!Double.isNaN(other.scoreOf(member))) {
              return;
            }
          }
          result.put(member, score);
        });
  }

  /** Aggregates in a hash first, at a cost that does not grow with the number of sources. */
  private void unionThroughHash(SortedSetValue result) {
    ByteBuffer bits = ByteBuffer.allocate(Double.BYTES);
    Slice value = Slice.of(bits.array());
    ToDoubleFunction<Element> scoreOf =
        field -> {
          field.value().copyTo(0, bits.array(), 0, Double.BYTES);
          return bits.getDouble(0);
        };
    try (Draft draft = new Draft(store);
        HashValue scores = HashValue.edit(draft.keyspace(), draft.key())) {
      forEachWeighted(
          (member, score) -> {
            Element old = scores.find(member);
            bits.putDouble(
                0, old == null ? score : aggregate.of(scoreOf.applyAsDouble(old), score));
            scores.put(member, value, Keyspace.NO_DEADLINE);
          });
      scores.forEach(field -> result.put(field.name(), scoreOf.applyAsDouble(field)));
    }
  }

  private void forEachWeighted(ObjDoubleConsumer<ArrayBytes> visitor) {
    for (Input input : smallestFirst) {
      input.source().forEach((member, score) -> visitor.accept(member, weigh(input, score)));
    }
  }

  private double withAnyOf(List<Input> others, ArrayBytes member, double weighed) {
    double score = weighed;
    for (Input other : others) {
      double found = other.source().scoreOf(member);
      score = Double.isNaN(found) ? score : aggregate.of(score, weigh(other, found));
    }
    return score;
  }

  /** The aggregate for a member of the smallest source, or no score if another lacks it. */
  private double scoreInAll(ArrayBytes member, double scoreInSmallest) {
    double score = weigh(smallestFirst.getFirst(), scoreInSmallest);
    for (int i = 1; i < smallestFirst.size(); i++) {
      Input input = smallestFirst.get(i);
      double found = input.source().scoreOf(member);
      if (Double.isNaN(found)) {
        return NO_SCORE;
      }
      // Unlike a union, Valkey's intersection lets a NaN reach the aggregate.
      score = aggregate.of(score, product(input, found));
    }
    return score;
  }

  /** Zero times infinity counts as zero. */
  private double weigh(Input input, double score) {
    return zeroIfNaN(product(input, score));
  }

  private double product(Input input, double score) {
    return aggregate == Aggregate.COUNT ? input.weight() : input.weight() * score;
  }

  private static double zeroIfNaN(double score) {
    return Double.isNaN(score) ? 0 : score;
  }
}
