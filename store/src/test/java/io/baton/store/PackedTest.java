package io.baton.store;

import static io.baton.store.Fixtures.bytes;
import static io.baton.store.Fixtures.key;
import static io.baton.store.Fixtures.text;
import static io.baton.store.ValueType.LIST;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.store.memory.Item;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class PackedTest {
  private static final List<String> EDGES =
      List.of(
          "",
          "0",
          "-0",
          "00",
          "55",
          "56",
          "-1",
          "-",
          "+1",
          "127",
          "128",
          "-128",
          "-129",
          "1e3",
          "9223372036854775807",
          "9223372036854775808",
          "-9223372036854775808",
          "9999999999999999999",
          "x".repeat(127),
          "x".repeat(128),
          "x".repeat(300));

  private final Store store = new Store(1, 2);
  private final Keyspace keyspace = store.newKeyspace(Fixtures.SLOTS);
  private final Key key = key("k");

  @AfterEach
  void close() {
    store.close();
  }

  @Test
  void editsMatchAListAndLeaveViewsAlone() {
    Random random = new Random(1);
    List<String> model = new ArrayList<>(List.of("first"));
    edit(0, 0, "first");
    keyspace.setDeadline(key, 77);
    for (int round = 0; round < 50; round++) {
      List<String> frozen = List.copyOf(model);
      try (FrozenSlot view = keyspace.freeze(key.slot())) {
        for (int i = 0; i < 40; i++) {
          int index = random.nextInt(model.size());
          int removed = random.nextInt(Math.min(3, model.size() - index + 1));
          String item =
              random.nextBoolean()
                  ? EDGES.get(random.nextInt(EDGES.size()))
                  : "" + (random.nextLong() >> random.nextInt(64));
          edit(index, removed, item, "tail");
          model.subList(index, index + removed).clear();
          model.addAll(index, List.of(item, "tail"));
          Packed packed = OpenValue.read(keyspace.find(key), LIST, LargeValue.class).packed();
          assertThat(packed.find(Packed.FIRST, 1, bytes(item)))
              .isEqualTo(packed.skip(Packed.FIRST, model.indexOf(item)));
        }
        assertThat(items(view.next())).isEqualTo(frozen);
      }
      assertThat(items(keyspace.find(key))).isEqualTo(model);
    }
    assertThat(keyspace.find(key).deadline()).isEqualTo(77);
    edit(0, model.size());
    Fixtures.reclaimAll(store);
    assertThat(keyspace.bytes(key.slot())).isZero();
    assertThat(store.usedBytes()).isZero();
  }

  @Test
  void usageBitsStayWithAKeyThroughWritesAndRenames() {
    store.setUsageRule(
        new UsageRule() {
          @Override
          public int created() {
            return 0xfffff0;
          }

          @Override
          public int touched(int usage) {
            return usage + 1;
          }
        });
    edit(0, 0, "a");
    keyspace.find(key).touch();
    edit(0, 0, "b".repeat(100));
    keyspace.setDeadline(key, 5);
    keyspace.rename(key, keyspace, key("other"));
    assertThat(keyspace.find(key("other")).usage()).isEqualTo(0xfffff1);
    keyspace.setString(key("other"), bytes("text"), Keyspace.NO_DEADLINE);
    assertThat(keyspace.find(key("other")).usage()).isEqualTo(0xfffff2);
  }

  private void edit(int index, int removed, String... added) {
    OpenValue<LargeValue> value = OpenValue.write(keyspace, key, LIST, LargeValue.class);
    Packed packed = value.packed();
    PackedItems items = packed.items();
    Arrays.stream(added).forEach(item -> items.add(bytes(item)));
    packed.replace(packed.skip(Packed.FIRST, index), removed, items);
    value.close(packed.count() == 0);
  }

  private static List<String> items(Entry entry) {
    Packed packed = OpenValue.read(entry, LIST, LargeValue.class).packed();
    return Arrays.stream(packed.positions(1))
        .mapToObj(at -> text(packed.read(at, new Item())))
        .toList();
  }
}
