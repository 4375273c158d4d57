package io.baton.store;

import static io.baton.store.Fixtures.bytes;
import static io.baton.store.Fixtures.key;
import static io.baton.store.Fixtures.randomText;
import static io.baton.store.Keyspace.NO_DEADLINE;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class DefragmenterTest {
  @Property(tries = 5)
  void keysSurviveAPassWithWritesBetweenItsSteps(@ForAll long seed) {
    Random random = new Random(seed);
    try (Store store = new Store(seed, 1)) {
      Keyspace keyspace = store.newKeyspace(Fixtures.SLOTS);
      Fixtures.fill(keyspace, 60_000, 40_000, random);
      for (int i = 0; i < 60_000; i++) {
        if (random.nextInt(4) > 0) {
          keyspace.delete(key("key:" + i));
        }
      }
      Map<String, Fixtures.Value> model = Fixtures.contents(keyspace);
      long fragmented = store.fragmentedBytes();

      Defragmenter defragmenter = new Defragmenter(store);
      for (defragmenter.startAbove(0); defragmenter.isPassing(); ) {
        Fixtures.reclaimAll(store);
        defragmenter.step(List.of(keyspace));
        String name = "key:" + random.nextInt(60_000);
        var value = new Fixtures.Value(randomText(random, random.nextInt(200)), NO_DEADLINE);
        keyspace.setString(key(name), bytes(value.text()), NO_DEADLINE);
        model.put(name, value);
      }

      assertThat(Fixtures.contents(keyspace)).isEqualTo(model);
      assertThat(store.fragmentedBytes()).isLessThan(fragmented / 3);
      keyspace.clear();
      Fixtures.reclaimAll(store);
      assertThat(store.usedBytes() + store.fragmentedBytes()).isZero();
    }
  }

  @Property(tries = 1)
  void nothingMovesUnderAView(@ForAll long seed) {
    try (Store store = new Store(seed, 1)) {
      Keyspace keyspace = store.newKeyspace(Fixtures.SLOTS);
      Fixtures.fill(keyspace, 100_000, 100, new Random(seed));
      for (int i = 0; i < 100_000; i += 2) {
        keyspace.delete(key("key:" + i));
      }
      Fixtures.reclaimAll(store);
      Defragmenter defragmenter = new Defragmenter(store);
      defragmenter.startAbove(0);

      try (FrozenSlot _ = keyspace.freeze(0)) {
        assertThat(defragmenter.step(List.of(keyspace))).isFalse();
      }
      assertThat(defragmenter.step(List.of(keyspace))).isTrue();
    }
  }
}
