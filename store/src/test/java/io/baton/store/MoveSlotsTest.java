package io.baton.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.store.bytes.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class MoveSlotsTest {
  private static final int SLOTS = 1024;

  @Property(seed = "1", tries = 100)
  void movingARangeEqualsMovingEachOfItsSlots(@ForAll long seed, @ForAll boolean underAView) {
    Random random = new Random(seed);
    int first = random.nextInt(SLOTS);
    int last = random.nextInt(first, SLOTS);
    try (Store store = new Store(1, 2)) {
      Keyspace source = filled(store, seed, 500);
      Keyspace target = filled(store, seed + 1, 3);
      Keyspace modelSource = filled(store, seed, 500);
      Keyspace modelTarget = filled(store, seed + 1, 3);
      long sizeBefore = source.size();
      FrozenKeyspace view = underAView ? source.freeze() : null;

      source.moveSlots(first, last, target);
      for (int slot = first; slot <= last; slot++) {
        modelSource.moveSlot(slot, modelTarget);
      }

      assertThat(describe(source)).isEqualTo(describe(modelSource));
      assertThat(describe(target)).isEqualTo(describe(modelTarget));
      if (view != null) {
        long seen = 0;
        while (view.next() != null) {
          seen++;
        }
        view.close();
        assertThat(seen).isEqualTo(sizeBefore);
      }
    }
  }

  @Property(seed = "1", tries = 100)
  void droppingARangeEqualsDroppingEachOfItsSlots(@ForAll long seed) {
    Random random = new Random(seed);
    int first = random.nextInt(SLOTS);
    int last = random.nextInt(first, SLOTS);
    try (Store store = new Store(1, 2)) {
      Keyspace keyspace = filled(store, seed, 500);
      Keyspace model = filled(store, seed, 500);

      keyspace.dropSlots(first, last);
      for (int slot = first; slot <= last; slot++) {
        model.dropSlot(slot);
      }

      assertThat(describe(keyspace)).isEqualTo(describe(model));
    }
  }

  private static Keyspace filled(Store store, long seed, int keys) {
    Random random = new Random(seed);
    Keyspace keyspace = store.newKeyspace(SLOTS);
    for (int i = 0; i < keys; i++) {
      byte[] name = (seed + ":" + i).getBytes(UTF_8);
      long deadline = random.nextBoolean() ? Keyspace.NO_DEADLINE : 5;
      keyspace.setString(Key.of(name, random.nextInt(SLOTS)), Slice.of(name), deadline);
    }
    return keyspace;
  }

  private static List<String> describe(Keyspace keyspace) {
    List<String> lines =
        new ArrayList<>(List.of(keyspace.size() + "/" + keyspace.sizeWithDeadline()));
    long cursor = 0;
    do {
      cursor =
          keyspace.scan(
              cursor,
              100,
              entry -> lines.add(entry.slot() + new String(entry.key().toArray(), UTF_8)));
    } while (cursor != 0);
    return lines;
  }
}
