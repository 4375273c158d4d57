package io.baton.store.hash;

import static io.baton.store.Fixtures.bytes;
import static io.baton.store.Fixtures.key;
import static io.baton.store.Fixtures.text;
import static io.baton.store.Keyspace.NO_DEADLINE;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.store.Contents;
import io.baton.store.Fixtures;
import io.baton.store.FrozenSlot;
import io.baton.store.Key;
import io.baton.store.Keyspace;
import io.baton.store.Store;
import io.baton.store.Threshold;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class UnorderedValueTest {
  @AutoClose private final Store store = new Store(5, 6);
  private final Keyspace keyspace = store.newKeyspace(Fixtures.SLOTS);
  private final Key key = key("k");
  private final SplittableRandom random = new SplittableRandom(1);

  @Test
  void integersStaySortedUntilAnotherMemberJoinsThem() {
    add(List.of("5", "-70000", "300", "-9223372036854775808", "9223372036854775807"));
    assertThat(keyspace.find(key).encoding()).isEqualTo("intset");
    assertThat(members())
        .containsExactly("-9223372036854775808", "-70000", "5", "300", "9223372036854775807");

    add(List.of("05"));
    assertThat(keyspace.find(key).encoding()).isEqualTo("listpack");
    store.setThreshold(Threshold.SET_ENTRIES, 6);
    add(List.of("one more"));
    assertThat(keyspace.find(key).encoding()).isEqualTo("hashtable");
    assertThat(members()).hasSize(7).contains("5", "05", "-9223372036854775808");
  }

  @Test
  void aHashThatOutgrowsItsBlockIsPromotedWhateverTheThresholdsSay() {
    store.setThreshold(Threshold.HASH_ENTRIES, Long.MAX_VALUE);
    store.setThreshold(Threshold.HASH_VALUE_BYTES, Long.MAX_VALUE);
    try (HashValue hash = HashValue.edit(keyspace, key)) {
      names(10).forEach(name -> hash.put(bytes(name), bytes("v".repeat(10_000)), NO_DEADLINE));
    }
    assertThat(keyspace.find(key).encoding()).isEqualTo("hashtable");
    assertThat(Contents.of(keyspace.find(key))).hasSize(10);
  }

  @Test
  void aScanReturnsEveryMemberThatStaysWhileTheSetGrowsAndShrinks() {
    add(names(3000));
    List<String> passing = IntStream.range(0, 8000).mapToObj(i -> "passing" + i).toList();
    Set<String> seen = new HashSet<>();
    long cursor = 0;
    boolean grow = true;
    do {
      cursor = read().scan(cursor, 300, member -> seen.add(text(member.name())));
      if (grow) {
        add(passing);
      } else {
        remove(passing);
      }
      grow = !grow;
    } while (cursor != 0);
    assertThat(seen.containsAll(names(3000))).isTrue();
  }

  @Test
  void drawsAreFairAfterMembersWereRemovedInScanOrder() {
    add(names(6000));
    remove(members().subList(20, 5000));
    Map<String, Integer> draws = new HashMap<>();
    Sampler sampler = read().sampler(random);
    for (int i = 0; i < 1020 * 200; i++) {
      draws.merge(text(sampler.next().name()), 1, Integer::sum);
    }
    assertThat(draws).hasSize(1020);
    assertThat(draws.values()).allMatch(count -> count > 130 && count < 270);
  }

  @Test
  void poppingAtRandomEmptiesASetAndFreesIt() {
    add(names(10_000));
    Set<String> popped = new HashSet<>();
    try (SetValue set = SetValue.edit(keyspace, key)) {
      for (Element member; (member = set.sampler(random).next()) != null; ) {
        assertThat(popped.add(text(member.name()))).isTrue();
        set.remove(member.name());
      }
    }
    assertThat(popped).hasSize(10_000);
    assertThat(store.usedBytes()).isZero();
  }

  @Test
  void drawsFindTheFewFieldsThatHaveNotExpired() {
    try (HashValue hash = HashValue.edit(keyspace, key)) {
      names(5000).forEach(name -> hash.put(bytes(name), bytes("v"), 10));
      hash.put(bytes("a"), bytes("v"), 30);
      hash.put(bytes("b"), bytes("v"), NO_DEADLINE);
    }
    HashValue hash = HashValue.of(store, keyspace.find(key), 20);
    List<String> chosen = new ArrayList<>();
    hash.sampler(random).distinct(5).forEach(field -> chosen.add(text(field.name())));

    assertThat(chosen).containsExactlyInAnyOrder("a", "b");
    assertThat(text(hash.sampler(random).next().name())).isIn("a", "b");
  }

  @Test
  void aWriteUnderAViewKeepsOnePageAndALargeSetIsFreedInSteps() {
    add(names(100_000));
    try (FrozenSlot view = keyspace.freeze(key.slot())) {
      for (int i = 0; i < 1000; i++) {
        remove(List.of("member:7"));
        add(List.of("member:7"));
      }
      assertThat(view.retainedBytes()).isLessThan(20_000);
    }
    keyspace.delete(key);
    assertThat(Fixtures.reclaimAll(store)).isGreaterThan(20);
    assertThat(store.usedBytes()).isZero();
  }

  private static List<String> names(int count) {
    return IntStream.range(0, count).mapToObj(i -> "member:" + i).toList();
  }

  private SetValue read() {
    return SetValue.of(keyspace.find(key));
  }

  private List<String> members() {
    List<String> members = new ArrayList<>();
    read().forEach(member -> members.add(text(member.name())));
    return members;
  }

  private void add(List<String> members) {
    try (SetValue set = SetValue.edit(keyspace, key)) {
      members.forEach(member -> set.add(bytes(member)));
    }
  }

  private void remove(List<String> members) {
    try (SetValue set = SetValue.edit(keyspace, key)) {
      members.forEach(member -> set.remove(bytes(member)));
    }
  }
}
