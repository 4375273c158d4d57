package io.baton.store.list;

import static io.baton.store.Fixtures.bytes;
import static io.baton.store.Fixtures.randomText;
import static io.baton.store.Fixtures.text;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.store.Entry;
import io.baton.store.RankedModel;
import io.baton.store.Threshold;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ListValueTest extends RankedModel<String> {
  @ParameterizedTest
  @CsvSource({"-2, 10, 256", "-2, 100, 81", "-1, 100, 40", "5, 10, 5", "0, 10, 1", "1000, 100, 81"})
  void staysPackedUpToItsThreshold(int threshold, int elementBytes, int mostPacked) {
    store.setThreshold(Threshold.LIST_SIZE, threshold);
    for (int size = 1; size <= mostPacked + 1; size++) {
      try (ListValue list = ListValue.edit(keyspace, KEY)) {
        list.insert(0, bytes("x".repeat(elementBytes)));
      }
      assertThat(keyspace.find(KEY).encoding())
          .isEqualTo(size <= mostPacked ? "listpack" : "quicklist");
    }
    store.close();
  }

  @Override
  protected void change(Random random, boolean growing) {
    int size = model.size();
    int index = List.of(0, size, random.nextInt(size + 1)).get(random.nextInt(3));
    int few = Math.min(size - index, random.nextInt(4));
    String element = randomElement(random);
    try (ListValue list = ListValue.edit(keyspace, KEY)) {
      switch (growing && random.nextInt(8) > 0 ? 0 : random.nextInt(5)) {
        case 1 -> {
          list.remove(index, index + few);
          model.subList(index, index + few).clear();
        }
        case 2 -> {
          int to = size - random.nextInt(size - few + 1) % 3;
          list.keep(few, to);
          model.subList(to, size).clear();
          model.subList(0, few).clear();
        }
        case 3 -> pop(list, Math.min(size, 1 + few), random.nextBoolean());
        default -> put(list, index, element, index < size && random.nextInt(10) == 0);
      }
      assertThat(list.size()).isEqualTo(model.size());
    }
  }

  @Override
  protected List<String> elementsOf(Entry entry) {
    ListValue list = ListValue.of(entry);
    return LongStream.range(0, list.size()).mapToObj(index -> text(list.get(index))).toList();
  }

  private void put(ListValue list, int index, String element, boolean replace) {
    if (replace) {
      list.set(index, bytes(element));
      model.set(index, element);
    } else {
      list.insert(index, bytes(element));
      model.add(index, element);
    }
    assertThat(list.holds(index, bytes(element))).isTrue();
  }

  private void pop(ListValue list, int count, boolean fromTail) {
    List<String> expected = (fromTail ? model.reversed() : model).subList(0, count);
    List<String> popped = new ArrayList<>();
    Runnable forbidAllocation = () -> store.allocator().limitTo(0);
    list.pop(count, fromTail, forbidAllocation, element -> popped.add(text(element)));
    assertThat(popped).isEqualTo(expected);
    expected.clear();
  }

  private static String randomElement(Random random) {
    return random.nextBoolean()
        ? Long.toString(random.nextLong() >> random.nextInt(Long.SIZE))
        : randomText(random, random.nextInt(random.nextInt(200) == 0 ? 20_000 : 40));
  }
}
