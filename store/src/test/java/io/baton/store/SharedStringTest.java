package io.baton.store;

import static io.baton.store.Fixtures.key;
import static io.baton.store.Keyspace.NO_DEADLINE;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.store.bytes.Slice;
import io.baton.store.shared.Shareable;
import io.baton.store.shared.SharedString;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Keys, views and shared strings hold the same pages, and none sees what another writes. */
class SharedStringTest {
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Held(SharedString string, byte[] content) {}

  @Property(seed = "1", tries = 30)
  void eachHolderKeepsItsBytesAndTheLastFreesThem(@ForAll long seed) {
    Random random = new Random(seed);
    Map<String, byte[]> model = new TreeMap<>();
    List<Held> held = new ArrayList<>();
    try (Store store = new Store(1, 2)) {
      Keyspace keyspace = store.newKeyspace(Fixtures.SLOTS);
      FrozenKeyspace view = keyspace.freeze();
      Map<String, byte[]> seen = Map.of();
      for (int step = 0; step < 120; step++) {
        String name = "k" + random.nextInt(3);
        byte[] old = model.getOrDefault(name, new byte[0]);
        switch (random.nextInt(8)) {
          case 0 -> held.add(received(store, random));
          case 1 -> {
            Entry entry = keyspace.find(key(name));
            if (entry != null && entry.string() instanceof Shareable pages) {
              held.add(partOf(pages, old, random));
            }
          }
          case 2, 3 -> {
            if (!held.isEmpty()) {
              Held whole = held.get(random.nextInt(held.size()));
              Held part = partOf(whole.string, whole.content, random);
              keyspace.setString(key(name), part.string, NO_DEADLINE);
              model.put(name, part.content);
              part.string.release();
            }
          }
          case 4 -> {
            byte[] part = randomBytes(random, 1 + random.nextInt(40_000));
            int offset = random.nextInt(old.length + 40_000);
            byte[] next = Arrays.copyOf(old, Math.max(old.length, offset + part.length));
            System.arraycopy(part, 0, next, offset, part.length);
            keyspace.writeString(key(name), offset, Slice.of(part));
            model.put(name, next);
          }
          case 5 -> {
            if (!held.isEmpty()) {
              Held gone = held.remove(random.nextInt(held.size()));
              assertThat(Arrays.equals(gone.string.toArray(), gone.content)).isTrue();
              gone.string.release();
            }
          }
          case 6 -> {
            for (Entry entry = view.next(); entry != null; entry = view.next()) {
              assertThat(
                      Arrays.equals(entry.string().toArray(), seen.get(Fixtures.text(entry.key()))))
                  .isTrue();
            }
            view.close();
            Fixtures.reclaimAll(store);
            defragment(store, keyspace);
            view = keyspace.freeze();
            seen = Map.copyOf(model);
          }
          default -> {
            keyspace.delete(key(name));
            model.remove(name);
            Fixtures.reclaimAll(store);
          }
        }
        model.forEach(
            (each, content) ->
                assertThat(
                        Arrays.equals(
                            requireNonNull(keyspace.find(key(each))).string().toArray(), content))
                    .isTrue());
      }
      view.close();
      keyspace.clear();
      held.forEach(each -> each.string.release());
      Fixtures.reclaimAll(store);
      assertThat(store.usedBytes()).isZero();
      assertThat(store.retainedBytes()).isZero();
    }
  }

  private static Held received(Store store, Random random) {
    byte[] content = randomBytes(random, 1 + random.nextInt(200_000));
    SharedString string = store.newSharedString(content.length);
    while (string.missingBytes() > 0) {
      int missing = string.missingBytes();
      string.fill(Slice.of(content), content.length - missing, 1 + random.nextInt(missing));
    }
    return new Held(string, content);
  }

  private static Held partOf(Shareable pages, byte[] content, Random random) {
    int from = random.nextBoolean() ? 0 : random.nextInt(content.length);
    int to = random.nextBoolean() ? content.length : random.nextInt(from, content.length) + 1;
    return new Held(pages.share(from, to - from), Arrays.copyOfRange(content, from, to));
  }

  private static void defragment(Store store, Keyspace keyspace) {
    Defragmenter defragmenter = new Defragmenter(store);
    for (defragmenter.startAbove(0); defragmenter.isPassing(); ) {
      Fixtures.reclaimAll(store);
      defragmenter.step(List.of(keyspace));
    }
  }

  private static byte[] randomBytes(Random random, int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }
}
