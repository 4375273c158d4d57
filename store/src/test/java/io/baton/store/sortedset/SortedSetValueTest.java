package io.baton.store.sortedset;

import static io.baton.store.Fixtures.bytes;
import static io.baton.store.Fixtures.randomText;
import static io.baton.store.Fixtures.reclaimAll;
import static io.baton.store.Fixtures.text;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.store.Entry;
import io.baton.store.FrozenSlot;
import io.baton.store.RankedModel;
import io.baton.store.Threshold;
import io.baton.store.sortedset.SortedSetValue.Change;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SortedSetValueTest extends RankedModel<SortedSetValueTest.Scored> {
  record Scored(String member, double score) {}

  private static final Comparator<Scored> ORDER =
      Comparator.comparingDouble(Scored::score).thenComparing(Scored::member);

  @ParameterizedTest
  @CsvSource({"128, 64, 128", "128, 65, 0", "3, 10, 3", "0, 10, 0"})
  void staysPackedUpToItsThresholds(int threshold, int memberBytes, int mostPacked) {
    store.setThreshold(Threshold.SORTED_SET_ENTRIES, threshold);
    for (int size = 1; size <= mostPacked + 1; size++) {
      try (SortedSetValue set = SortedSetValue.edit(keyspace, KEY)) {
        set.put(bytes(("%" + memberBytes + "d").formatted(size)), size);
      }
      assertThat(keyspace.find(KEY).encoding())
          .isEqualTo(size <= mostPacked ? "listpack" : "skiplist");
    }
    store.close();
  }

  @ParameterizedTest
  @CsvSource({"10, 100", "100000, 0"})
  void membersWithEqualScoresAreFoundByTheirBytes(int size, int threshold) {
    store.setThreshold(Threshold.SORTED_SET_ENTRIES, threshold);
    fill(size);
    SortedSetValue set = SortedSetValue.of(keyspace.find(KEY));
    for (int rank = 0; rank < size; rank += 1 + size / 500) {
      assertThat(set.countBelow(bytes(member(rank)), false)).isEqualTo(rank);
      assertThat(set.countBelow(bytes(member(rank)), true)).isEqualTo(rank + 1);
      assertThat(set.countBelow(bytes(member(rank) + "\377"), false)).isEqualTo(rank + 1);
    }
    store.close();
  }

  @Test
  void aScanFindsEveryMemberThatStaysWhileOthersGo() {
    fill(20_000);
    Set<String> seen = new HashSet<>();
    try (SortedSetValue set = SortedSetValue.edit(keyspace, KEY)) {
      long cursor = 0;
      do {
        cursor = set.scan(cursor, 100, (member, _) -> seen.add(text(member)));
        set.remove(Math.max(1000, set.size() - 200), set.size());
      } while (cursor != 0);
      set.forEach(0, 1000, false, (member, _) -> assertThat(seen.contains(text(member))).isTrue());
    }
    store.close();
  }

  @Test
  void aWriteUnderAViewCopiesLittleAndAHugeSetIsFreedInSteps() {
    fill(100_000);
    try (FrozenSlot view = keyspace.freeze(0);
        SortedSetValue set = SortedSetValue.edit(keyspace, KEY)) {
      set.put(bytes(member(5)), 1);
      assertThat(view.retainedBytes()).isBetween(1L, 32_000L);
      set.remove(0, set.size());
    }
    assertThat(reclaimAll(store)).isGreaterThan(20);
    assertThat(store.usedBytes()).isZero();
    store.close();
  }

  @Override
  protected void change(Random random, boolean growing) {
    int size = model.size();
    int rank = List.of(0, Math.max(size - 1, 0), random.nextInt(size + 1)).get(random.nextInt(3));
    try (SortedSetValue set = SortedSetValue.edit(keyspace, KEY)) {
      switch (rank == size || (growing && random.nextInt(4) > 0) ? 0 : random.nextInt(5)) {
        case 1 -> put(set, model.get(rank).member(), randomScore(random));
        case 2 -> {
          assertThat(set.remove(bytes(model.get(rank).member()))).isTrue();
          assertThat(set.remove(bytes(model.remove(rank).member()))).isFalse();
        }
        case 3 -> remove(set, rank, random.nextInt(random.nextInt(100) == 0 ? 300 : 4));
        case 4 -> read(set, rank);
        default -> put(set, randomMember(random), randomScore(random));
      }
      assertThat(set.size()).isEqualTo(model.size());
    }
  }

  @Override
  protected List<Scored> elementsOf(Entry entry) {
    SortedSetValue set = SortedSetValue.of(entry);
    List<Scored> elements = new ArrayList<>();
    set.forEach(
        0,
        set.size(),
        true,
        (member, _) -> elements.add(new Scored(text(member), set.scoreOf(member))));
    return elements.reversed();
  }

  private void put(SortedSetValue set, String member, double score) {
    Scored old = new Scored(member, set.scoreOf(bytes(member)));
    Change change = set.put(bytes(member), score);
    int oldRank = Collections.binarySearch(model, old, ORDER);
    if (oldRank >= 0) {
      model.remove(oldRank);
      assertThat(change).isEqualTo(old.score() == score ? Change.NONE : Change.RESCORED);
    } else {
      assertThat(change).isEqualTo(Change.ADDED);
    }
    Scored added = new Scored(member, score);
    model.add(-1 - Collections.binarySearch(model, added, ORDER), added);
  }

  private void remove(SortedSetValue set, int from, int count) {
    try {
      set.remove(from, Math.min(from + count, model.size()));
    } finally {
      model.subList(from, from + model.size() - (int) set.size()).clear();
    }
  }

  private void read(SortedSetValue set, int rank) {
    Scored expected = model.get(rank);
    double score = expected.score();
    assertThat(new Scored(text(set.memberAt(rank)), set.scoreAt(rank))).isEqualTo(expected);
    assertThat(set.rankOf(bytes(expected.member()), score)).isEqualTo(rank);
    assertThat(set.countBelow(score, false))
        .isEqualTo(model.stream().filter(other -> other.score() < score).count());
    assertThat(set.countBelow(score, true))
        .isEqualTo(model.stream().filter(other -> other.score() <= score).count());
  }

  private void fill(int size) {
    try (SortedSetValue set = SortedSetValue.edit(keyspace, KEY)) {
      for (int i = 0; i < size; i++) {
        set.put(bytes(member(i)), 0);
      }
    }
  }

  private static String member(int number) {
    return "member" + (1_000_000 + number);
  }

  private static String randomMember(Random random) {
    return random.nextBoolean()
        ? Long.toString(random.nextLong() >> random.nextInt(Long.SIZE))
        : randomText(random, random.nextInt(random.nextInt(200) == 0 ? 20_000 : 40));
  }

  private static double randomScore(Random random) {
    long number = random.nextLong() >> random.nextInt(Long.SIZE);
    return switch (random.nextInt(6)) {
      case 0 -> random.nextInt(3);
      case 1 -> (double) number;
      case 2 -> number / Math.pow(10, random.nextInt(12));
      case 3 -> number < 0 ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
      default -> Math.scalb(random.nextGaussian(), random.nextInt(-1000, 1000));
    };
  }
}
