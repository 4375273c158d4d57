package io.baton.store.rdb;

import static io.baton.store.Fixtures.bytes;
import static io.baton.store.Fixtures.contents;
import static io.baton.store.Fixtures.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.baton.store.Fixtures;
import io.baton.store.Fixtures.Value;
import io.baton.store.FrozenSlot;
import io.baton.store.Keyspace;
import io.baton.store.Store;
import io.baton.store.bytes.ByteSink;
import io.baton.store.bytes.Slice;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PieceTest {
  private final Store store = new Store(1, 2);
  private final Keyspace source = store.newKeyspace(Fixtures.SLOTS);
  private final Keyspace target = store.newKeyspace(Fixtures.SLOTS);

  @AfterEach
  void closeStore() {
    store.close();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 4000, 1 << 20})
  void stepsCanBeAppliedOneByOneOrJoined(int budgetBytes) throws RdbException {
    Fixtures.fill(source, 1000, 100_000, new SplittableRandom(1));
    ByteSink joined = new ByteSink();
    for (int slot = 0; slot < Fixtures.SLOTS; slot++) {
      for (byte[] step : steps(slot, budgetBytes)) {
        assertThat(step.length).isLessThan(budgetBytes + 1100);
        apply(step);
        joined.put(step);
      }
    }
    assertThat(contents(target)).isEqualTo(contents(source));

    target.clear();
    apply(joined.toArray());
    assertThat(contents(target)).isEqualTo(contents(source));
  }

  @Test
  void aHalfReceivedValueIsAShorterValue() throws RdbException {
    source.setString(key("a"), bytes("x".repeat(50_000)), 77);
    apply(steps(key("a").slot(), 20_000).getFirst());
    assertThat(contents(target)).isEqualTo(Map.of("a", new Value("x".repeat(20_000), 77)));
  }

  @Test
  void theFormatStaysAsReleased() throws RdbException {
    apply(HexFormat.of().parseHex("0101610178" + "0201624d000000000000000179" + "03016201017a"));
    assertThat(contents(target))
        .isEqualTo(Map.of("a", new Value("x", Keyspace.NO_DEADLINE), "b", new Value("yz", 77)));
  }

  @ParameterizedTest
  @CsvSource({
    "09, unknown kind of piece 9 at byte 0",
    "01016105, the data ends too soon at byte 4",
    "0301610a0178, a piece continues a string of 10 bytes that is absent",
    "03016180200000000178, a piece makes a string exceed 512 MB at byte 8",
  })
  void damageIsRefusedWithItsCause(String hex, String message) {
    assertThatExceptionOfType(RdbException.class)
        .isThrownBy(() -> apply(HexFormat.of().parseHex(hex)))
        .withMessage(message);
  }

  private List<byte[]> steps(int slot, int budgetBytes) {
    List<byte[]> steps = new ArrayList<>();
    try (FrozenSlot view = source.freeze(slot)) {
      PieceWriter writer = new PieceWriter();
      boolean finished;
      do {
        ByteSink out = new ByteSink();
        finished = writer.step(view, out, budgetBytes);
        steps.add(out.toArray());
      } while (!finished);
    }
    return steps;
  }

  private void apply(byte[] pieces) throws RdbException {
    new PieceReader(Fixtures::slotOf).apply(Slice.of(pieces), target);
  }
}
