package io.baton.store.scratch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.store.Draft;
import io.baton.store.Keyspace;
import io.baton.store.Store;
import io.baton.store.bytes.ByteSink;
import io.baton.store.bytes.Slice;
import io.baton.store.memory.StoreFullException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScratchTest {
  private static final double[] NUMBERS = {
    Double.NEGATIVE_INFINITY,
    -1e300,
    -2,
    -0.0,
    0,
    Double.MIN_VALUE,
    1,
    1.5,
    Double.POSITIVE_INFINITY
  };

  private final Store store = new Store(1, 2);
  private final SplittableRandom random = new SplittableRandom(3);

  @SuppressWarnings("ArrayRecordComponent") // Never compared for equality.
  private record Weighed(byte[] element, double number, byte[] text) {}

  @AfterEach
  void close() {
    store.close();
  }

  @Test
  void bytesAreReadAsTheyWereAppendedThoughSomeAppendsFail() {
    ByteSink model = new ByteSink();
    try (ScratchBytes bytes = new ScratchBytes(store)) {
      for (int i = 0; i < 300; i++) {
        byte[] more = new byte[random.nextInt(1 << random.nextInt(17))];
        random.nextBytes(more);
        store.allocator().limitTo(store.usedBytes() + random.nextInt(100_000));
        try {
          bytes.append(Slice.of(more));
          model.put(more);
        } catch (StoreFullException e) {
          assertThat(bytes.size()).isEqualTo(model.size());
        }
        int from = random.nextInt(model.size() + 1);
        int to = random.nextInt(from, Math.min(model.size(), from + 50_000) + 1);
        assertThat(bytes.part(from, to - from).toArray())
            .isEqualTo(Arrays.copyOfRange(model.array(), from, to));
      }
    }
    assertThat(store.usedBytes()).isZero();
  }

  @Test
  void aSmallJobNeedsNothingFromTheStore() {
    store.allocator().limitTo(0);
    try (ScratchLongs numbers = new ScratchLongs(store)) {
      for (long i = 0; i < 2000; i++) {
        numbers.add(-i);
      }
      assertThat(numbers.get(1999)).isEqualTo(-1999);
    }
  }

  @Test
  void bitsAreASet() {
    BitSet model = new BitSet();
    try (ScratchBits bits = new ScratchBits(store)) {
      for (int i = 0; i < 20_000; i++) {
        int index = random.nextInt(1 << random.nextInt(21));
        assertThat(bits.contains(index)).isEqualTo(model.get(index));
        assertThat(bits.add(index)).isEqualTo(!model.get(index));
        model.set(index);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"number", "itself", "text"})
  void elementsAreSortedAsAStableSortWould(String by) {
    Comparator<Weighed> byElement = Comparator.comparing(Weighed::element, Arrays::compareUnsigned);
    Comparator<Weighed> order =
        switch (by) {
          case "number" ->
              Comparator.<Weighed>comparingDouble(each -> each.number + 0.0)
                  .thenComparing(byElement);
          case "itself" -> byElement;
          default -> Comparator.comparing(Weighed::text, Arrays::compareUnsigned);
        };
    for (int round = 0; round < 100; round++) {
      List<Weighed> input =
          Stream.generate(this::weighed).limit(random.nextInt(1 << random.nextInt(13))).toList();
      boolean descending = random.nextBoolean();
      List<Weighed> expected =
          input.stream().sorted(descending ? order.reversed() : order).toList();
      int from = random.nextBoolean() ? 0 : random.nextInt(input.size() + 1);
      int to = random.nextBoolean() ? input.size() : random.nextInt(from, input.size() + 1);
      try (ElementSorter sorter = new ElementSorter(store, descending)) {
        for (Weighed each : input) {
          Slice element = Slice.of(each.element);
          switch (by) {
            case "number" -> sorter.addByNumber(element, each.number);
            case "itself" -> sorter.addByItself(element);
            default -> sorter.addByText(element, each.text == null ? null : Slice.of(each.text));
          }
        }
        sorter.sort(from, to);
        for (int i = from; i < to; i++) {
          assertThat(sorter.elementAt(i).toArray()).isEqualTo(expected.get(i).element);
        }
      }
      assertThat(store.usedBytes()).isZero();
    }
  }

  @Test
  void anAllowanceHoldsOnlyUntilItsEnd() {
    Allowance allowance = new Allowance(store);
    allowance.begin(100_000);
    assertThatThrownBy(this::makeGarbage).isInstanceOf(StoreFullException.class);
    allowance.end();
    makeGarbage();
  }

  @Test
  void jobsClearUpAfterThemselves() {
    Allowance allowance = new Allowance(store);
    for (int i = 0; i < 100; i++) {
      allowance.begin(Long.MAX_VALUE);
      makeGarbage();
      allowance.end();
      assertThat(store.usedBytes()).isLessThan(2 << 20);
    }
  }

  private void makeGarbage() {
    try (Draft draft = new Draft(store)) {
      draft.keyspace().setString(draft.key(), Slice.of(new byte[300_000]), Keyspace.NO_DEADLINE);
    }
  }

  private Weighed weighed() {
    return new Weighed(
        text(), NUMBERS[random.nextInt(NUMBERS.length)], random.nextInt(10) == 0 ? null : text());
  }

  /** Mostly zeros, so that texts share long starts, and differ in length alone. */
  private byte[] text() {
    byte[] text = new byte[random.nextInt(20)];
    for (int i = 0; i < text.length; i++) {
      text[i] = random.nextInt(8) > 0 ? 0 : (byte) (random.nextBoolean() ? 1 : 200);
    }
    return text;
  }
}
