package io.baton.store;

import static io.baton.store.Fixtures.SLOTS;
import static io.baton.store.Fixtures.bytes;
import static io.baton.store.Fixtures.contents;
import static io.baton.store.Fixtures.key;
import static io.baton.store.Fixtures.randomText;
import static io.baton.store.Fixtures.reclaimAll;
import static io.baton.store.Fixtures.text;
import static io.baton.store.Keyspace.NO_DEADLINE;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.store.Fixtures.Value;
import io.baton.store.memory.StoreFullException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** Random operations on two keyspaces and their views, compared with plain maps. */
class KeyspaceModelTest {
  @Property(tries = 40, seed = "1", shrinking = ShrinkingMode.OFF)
  void fewKeysWithLargeValuesBehaveLikeAMap(@ForAll long seed) {
    new Run(seed, 12, 5, 10).play(1500);
  }

  @Property(tries = 4, seed = "2", shrinking = ShrinkingMode.OFF)
  void tablesOfManyPagesBehaveLikeAMap(@ForAll long seed) {
    new Run(seed, 30_000, 2000, 4000).play(150_000);
  }

  private record Database(Keyspace real, Map<String, Value> model) {}

  private record OpenView(
      Supplier<Entry> next, LongSupplier retained, Runnable close, Map<String, Value> unread) {}

  private static final class Run {
    private final SplittableRandom random;
    private final int keyCount;
    private final int largeOneIn;
    private final int rareOneIn;
    private final Store store;
    private final List<Database> databases = new ArrayList<>();
    private final List<OpenView> views = new ArrayList<>();

    Run(long seed, int keyCount, int largeOneIn, int rareOneIn) {
      this.keyCount = keyCount;
      this.largeOneIn = largeOneIn;
      this.rareOneIn = rareOneIn;
      random = new SplittableRandom(seed);
      store = new Store(seed, ~seed);
      for (int i = 0; i < 2; i++) {
        databases.add(new Database(store.newKeyspace(SLOTS), new HashMap<>()));
      }
    }

    void play(int steps) {
      try (store) {
        for (int step = 0; step < steps; step++) {
          if (random.nextInt(rareOneIn) == 0) {
            rareOperation();
          }
          writeWithOccasionalShortage(/* shrinking= */ step > steps * 0.6);
          if (!views.isEmpty() && random.nextInt(3) == 0) {
            readOne(views.get(random.nextInt(views.size())));
          }
        }
        finish();
      }
    }

    /** The model changes after the keyspace does, so a failed write must have changed nothing. */
    private void writeWithOccasionalShortage(boolean shrinking) {
      boolean scarce = random.nextInt(8) == 0;
      int spare = random.nextInt(random.nextBoolean() ? 600 : 50_000);
      store.allocator().limitTo(scarce ? store.usedBytes() + spare : Long.MAX_VALUE);
      Database database = anyDatabase();
      String name = anyName();
      try {
        write(database, name, shrinking && random.nextInt(5) > 0 ? 0 : random.nextInt(10));
      } catch (StoreFullException e) {
        assertThat(scarce).isTrue();
      }
      Entry entry = database.real.find(key(name));
      assertThat(entry == null ? null : Value.of(entry)).isEqualTo(database.model.get(name));
    }

    private void write(Database database, String name, int choice) {
      Value old = database.model.get(name);
      long deadline = random.nextBoolean() ? NO_DEADLINE : random.nextInt(1000);
      switch (choice) {
        case 0 -> {
          assertThat(database.real.delete(key(name))).isEqualTo(old != null);
          database.model.remove(name);
        }
        case 1 -> {
          assertThat(database.real.setDeadline(key(name), deadline)).isEqualTo(old != null);
          database.model.computeIfPresent(name, (_, value) -> new Value(value.text(), deadline));
        }
        case 2, 3 -> writePart(database, name, old == null ? new Value("", NO_DEADLINE) : old);
        case 4, 5 -> transfer(database, name, /* keep= */ choice == 4);
        default -> {
          String text = randomText(random, anyLength());
          database.real.setString(key(name), bytes(text), deadline);
          database.model.put(name, new Value(text, deadline));
        }
      }
    }

    private void writePart(Database database, String name, Value old) {
      int offset = random.nextBoolean() ? old.text().length() : anyLength();
      String part = randomText(random, anyLength());
      database.real.writeString(key(name), offset, bytes(part));
      StringBuilder text = new StringBuilder(old.text());
      text.setLength(Math.max(text.length(), offset + part.length()));
      text.replace(offset, offset + part.length(), part);
      database.model.put(name, new Value(text.toString(), old.deadline()));
    }

    private void transfer(Database source, String from, boolean keep) {
      Database target = anyDatabase();
      String to = anyName();
      if (keep) {
        source.real.copy(key(from), target.real, key(to));
      } else {
        source.real.rename(key(from), target.real, key(to));
      }
      Value value = keep ? source.model.get(from) : source.model.remove(from);
      if (value != null) {
        target.model.put(to, value);
      }
    }

    private void rareOperation() {
      Database database = anyDatabase();
      int slot = random.nextInt(SLOTS);
      switch (random.nextInt(12)) {
        case 0 -> {
          database.real.dropSlot(slot);
          takeSlot(database.model, slot);
        }
        case 1 -> {
          Database target = anyDatabase();
          database.real.moveSlot(slot, target.real);
          Map<String, Value> moved = takeSlot(database.model, slot);
          takeSlot(target.model, slot);
          target.model.putAll(moved);
        }
        case 2, 3 -> {
          FrozenSlot view = database.real.freeze(slot);
          Map<String, Value> expected = takeSlot(new HashMap<>(database.model), slot);
          assertThat(view.size()).isEqualTo(expected.size());
          views.add(new OpenView(view::next, view::retainedBytes, view::close, expected));
        }
        case 4, 5 -> {
          FrozenKeyspace view = database.real.freeze();
          Map<String, Value> expected = new HashMap<>(database.model);
          assertThat(view.size()).isEqualTo(expected.size());
          views.add(new OpenView(view::next, view::retainedBytes, view::close, expected));
        }
        case 6, 7 -> {
          if (!views.isEmpty()) {
            views.remove(random.nextInt(views.size())).close.run();
          }
        }
        case 8 -> expire(database, random.nextInt(300));
        default -> store.reclaim();
      }
    }

    /** Enough steps for two sweeps, as the first may have started earlier. */
    private void expire(Database database, long now) {
      store.allocator().limitTo(Long.MAX_VALUE);
      for (int step = 0; step < 4 + database.model.size() / 100; step++) {
        List<String> due = new ArrayList<>();
        database.real.collectExpired(now, _ -> true, entry -> due.add(text(entry.key())));
        for (String name : due) {
          assertThat(database.model.remove(name).deadline()).isBetween(0L, now - 1);
          database.real.delete(key(name));
        }
      }
      assertThat(database.model.values())
          .noneMatch(value -> value.deadline() != NO_DEADLINE && value.deadline() < now);
    }

    private boolean readOne(OpenView view) {
      Entry entry = view.next.get();
      if (entry == null) {
        assertThat(view.unread).isEmpty();
        view.close.run();
        assertThat(view.retained.getAsLong()).isZero();
        views.remove(view);
        return false;
      }
      assertThat(Value.of(entry)).isEqualTo(view.unread.remove(text(entry.key())));
      return true;
    }

    private void finish() {
      while (!views.isEmpty()) {
        if (!readOne(views.getLast())) {
          reclaimAll(store);
        }
      }
      reclaimAll(store);
      long slotBytes = 0;
      for (Database database : databases) {
        assertThat(contents(database.real)).isEqualTo(database.model);
        assertThat(database.real.sizeWithDeadline())
            .isEqualTo(
                database.model.values().stream().filter(v -> v.deadline() != NO_DEADLINE).count());
        for (int slot = 0; slot < SLOTS; slot++) {
          slotBytes += database.real.bytes(slot);
        }
        database.real.clear();
      }
      assertThat(slotBytes).isEqualTo(store.usedBytes());
      reclaimAll(store);
      assertThat(store.usedBytes()).isZero();
    }

    private static Map<String, Value> takeSlot(Map<String, Value> model, int slot) {
      Map<String, Value> taken = new HashMap<>(model);
      taken.keySet().removeIf(name -> key(name).slot() != slot);
      model.keySet().removeAll(taken.keySet());
      return taken;
    }

    private Database anyDatabase() {
      return databases.get(random.nextInt(databases.size()));
    }

    /** A few names are empty, too long for the header's length field, or too long for a slab. */
    private String anyName() {
      int number = random.nextInt(keyCount);
      return switch (number) {
        case 0 -> "";
        case 1, 2, 3 -> "k".repeat(252 + number) + number;
        case 4 -> "k".repeat(70_000);
        default -> "k".repeat(number % 13) + number;
      };
    }

    private int anyLength() {
      if (random.nextInt(largeOneIn) > 0) {
        return random.nextInt(40);
      }
      return random.nextBoolean()
          ? EntryBlock.MAX_INLINE_VALUE + random.nextInt(-20, 400)
          : random.nextInt(60_000);
    }
  }
}
