package io.baton.store.hash;

import static io.baton.store.Fixtures.bytes;
import static io.baton.store.Fixtures.key;
import static io.baton.store.Fixtures.text;
import static io.baton.store.Keyspace.NO_DEADLINE;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.store.Contents;
import io.baton.store.Entry;
import io.baton.store.Fixtures;
import io.baton.store.Fixtures.Value;
import io.baton.store.FrozenKeyspace;
import io.baton.store.FrozenSlot;
import io.baton.store.Keyspace;
import io.baton.store.Store;
import io.baton.store.memory.StoreFullException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Hashes and sets against plain maps, with views coming and going and memory running out. */
class UnorderedModelTest {
  private record Frozen(
      Supplier<Entry> next, Runnable close, Map<String, Map<String, Value>> expected) {}

  @AutoClose private final Store store = new Store(3, 4);
  private final Keyspace keyspace = store.newKeyspace(Fixtures.SLOTS);
  private final Map<String, Map<String, Value>> model = new HashMap<>();
  private final List<Frozen> views = new ArrayList<>();
  private SplittableRandom random;
  private long now = 1000;

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4})
  void everyViewKeepsItsInstantAndNothingLeaks(long seed) {
    random = new SplittableRandom(seed);
    for (int step = 0; step < 1500; step++) {
      if (random.nextInt(8) == 0) {
        store.allocator().limitTo(store.usedBytes() + random.nextInt(20_000));
      }
      try {
        takeStep();
      } catch (StoreFullException _) {
        // The model follows each edit that succeeds, so the comparison shows any half-made one.
      }
      store.allocator().limitTo(Long.MAX_VALUE);
      model.values().removeIf(Map::isEmpty);
      if (step % 25 == 0) {
        assertThat(Contents.of(keyspace).equals(model)).as("step %d", step).isTrue();
      }
    }
    while (!views.isEmpty()) {
      finishView();
    }
    Fixtures.reclaimAll(store);
    long counted = 0;
    for (int slot = 0; slot < Fixtures.SLOTS; slot++) {
      counted += keyspace.bytes(slot);
    }
    assertThat(counted).isEqualTo(store.usedBytes());
    keyspace.clear();
    Fixtures.reclaimAll(store);
    assertThat(store.usedBytes()).isZero();
  }

  private void takeStep() {
    String kind = random.nextBoolean() ? "hash" : "set";
    String name = kind + random.nextInt(5);
    String other = kind + random.nextInt(5);
    switch (random.nextInt(30)) {
      case 0 -> freeze(key(name).slot());
      case 1, 2 -> finishView();
      case 3 -> {
        keyspace.delete(key(name));
        model.remove(name);
      }
      case 4 -> {
        keyspace.rename(key(name), keyspace, key(other));
        if (model.containsKey(name)) {
          model.put(other, model.remove(name));
        }
      }
      case 5 -> {
        keyspace.copy(key(name), keyspace, key(other));
        if (model.containsKey(name)) {
          model.put(other, new HashMap<>(model.get(name)));
        }
      }
      case 6 -> store.reclaim();
      case 7 -> keyspace.setDeadline(key(name), random.nextBoolean() ? 1L << 50 : NO_DEADLINE);
      case 8 -> expire();
      default -> edit(name);
    }
  }

  private void edit(String name) {
    Map<String, Value> expected = model.computeIfAbsent(name, _ -> new HashMap<>());
    boolean many = name.endsWith("0") && random.nextInt(3) == 0;
    boolean growing = random.nextInt(3) > 0;
    try (UnorderedValue value =
        name.startsWith("hash")
            ? HashValue.edit(keyspace, key(name))
            : SetValue.edit(keyspace, key(name))) {
      List<String> present = new ArrayList<>(expected.keySet());
      for (int i = random.nextInt(many ? 4000 : 12); i >= 0; i--) {
        String element =
            !present.isEmpty() && (!growing || random.nextInt(4) == 0)
                ? present.removeLast()
                : newName(name);
        if (growing) {
          put(value, element, expected, /* timed= */ name.compareTo("hash2") < 0);
        } else {
          assertThat(value.remove(bytes(element))).isEqualTo(expected.remove(element) != null);
        }
      }
    }
  }

  private void put(UnorderedValue value, String name, Map<String, Value> expected, boolean timed) {
    long deadline = timed && random.nextInt(4) == 0 ? now + random.nextInt(200) : NO_DEADLINE;
    switch (value) {
      case SetValue set ->
          assertThat(set.add(bytes(name)))
              .isEqualTo(expected.put(name, new Value("", NO_DEADLINE)) == null);
      case HashValue hash when expected.containsKey(name) && random.nextBoolean() -> {
        hash.setDeadline(bytes(name), deadline);
        expected.put(name, new Value(expected.get(name).text(), deadline));
      }
      case HashValue hash -> {
        String text = "v".repeat(random.nextInt(random.nextInt(200) == 0 ? 20_000 : 40));
        assertThat(hash.put(bytes(name), bytes(text), deadline))
            .isEqualTo(expected.put(name, new Value(text, deadline)) == null);
      }
    }
  }

  private String newName(String keyName) {
    return keyName.endsWith("4") || random.nextBoolean()
        ? Long.toString(
            random.nextInt(20) == 0 ? Long.MIN_VALUE : random.nextLong() >> random.nextInt(64))
        : Fixtures.randomText(random, random.nextInt(40));
  }

  /** Readers hide exactly the fields that the sweeps then find. */
  private void expire() {
    store.allocator().limitTo(Long.MAX_VALUE);
    now += 20;
    model.forEach(
        (name, fields) -> {
          fields.values().removeIf(v -> v.deadline() != NO_DEADLINE && v.deadline() < now);
          if (name.startsWith("hash")) {
            HashValue hash = HashValue.of(store, keyspace.find(key(name)), now);
            assertThat(Contents.of(hash).equals(fields)).isTrue();
          }
        });
    for (int round = 0; round < 50; round++) {
      List<String> due = new ArrayList<>();
      keyspace.collectExpired(now, _ -> true, entry -> due.add(text(entry.key())));
      for (String name : due) {
        try (HashValue hash = HashValue.edit(keyspace, key(name))) {
          List<String> fields = new ArrayList<>();
          hash.collectExpired(now, field -> fields.add(text(field.name())));
          fields.forEach(field -> hash.remove(bytes(field)));
        }
      }
    }
  }

  private void freeze(int slot) {
    Map<String, Map<String, Value>> expected = new HashMap<>();
    model.forEach((name, elements) -> expected.put(name, new HashMap<>(elements)));
    if (random.nextBoolean()) {
      FrozenSlot view = keyspace.freeze(slot);
      expected.keySet().removeIf(name -> key(name).slot() != slot);
      views.add(new Frozen(view::next, view::close, expected));
      return;
    }
    FrozenKeyspace view = keyspace.freeze();
    assertThat(view.hasFieldDeadlines())
        .isEqualTo(
            model.values().stream()
                .flatMap(elements -> elements.values().stream())
                .anyMatch(value -> value.deadline() != NO_DEADLINE));
    views.add(new Frozen(view::next, view::close, expected));
  }

  private void finishView() {
    if (views.isEmpty() || (views.size() < 3 && random.nextBoolean())) {
      return;
    }
    Frozen view = views.remove(random.nextInt(views.size()));
    Map<String, Map<String, Value>> seen = new HashMap<>();
    for (Entry entry; (entry = view.next().get()) != null; ) {
      seen.put(text(entry.key()), Contents.of(entry));
    }
    view.close().run();
    assertThat(seen.equals(view.expected())).isTrue();
  }
}
