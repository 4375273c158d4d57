package io.baton.store;

import static io.baton.store.Fixtures.bytes;
import static io.baton.store.Fixtures.key;
import static io.baton.store.Fixtures.text;
import static io.baton.store.Keyspace.NO_DEADLINE;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ExpiryTest {
  private final Store store = new Store(5, 6);
  private final Keyspace keyspace = store.newKeyspace(16384);

  @AfterEach
  void closeStore() {
    store.close();
  }

  @Test
  void aKeyExpiresOnlyAfterItsDeadline() {
    keyspace.setString(key("a", 16383), bytes(""), 100);
    keyspace.setString(key("b", 16383), bytes(""), NO_DEADLINE);
    assertThat(due(100, _ -> true)).isEmpty();
    assertThat(due(101, _ -> true)).containsExactly("a");
  }

  @Test
  void aKeyThatWasSkippedOrNotDeletedIsFoundLater() {
    keyspace.setString(key("a", 7), bytes(""), 100);
    assertThat(due(200, slot -> slot != 7)).isEmpty();
    assertThat(due(200, _ -> true)).containsExactly("a");
    assertThat(due(200, _ -> true)).containsExactly("a");
  }

  @Test
  void deadlinesThatAreShortenedOrArriveWithASlotAreFound() {
    keyspace.setString(key("shortened", 1), bytes(""), 1000);
    Keyspace staging = store.newKeyspace(16384);
    staging.setString(key("arrived", 2), bytes(""), 10);
    assertThat(due(100, _ -> true)).isEmpty();

    staging.moveSlot(2, keyspace);
    assertThat(due(100, _ -> true)).containsExactly("arrived");
    keyspace.setDeadline(key("shortened", 1), 10);
    assertThat(due(100, _ -> true)).containsExactly("shortened", "arrived");
  }

  @Test
  void aMassExpiryGoesOnInSmallStepsUntilItIsOver() {
    for (int i = 0; i < 20_000; i++) {
      keyspace.setString(key("k" + i, i % 2), bytes(""), 100);
    }
    boolean more;
    do {
      List<Key> keys = new ArrayList<>();
      more =
          keyspace.collectExpired(
              200, _ -> true, entry -> keys.add(Key.of(entry.key().toArray(), entry.slot())));
      assertThat(keys.size()).isLessThan(400);
      keys.forEach(keyspace::delete);
    } while (more);
    assertThat(keyspace.size()).isZero();
  }

  private List<String> due(long now, IntPredicate slotAllowed) {
    List<String> names = new ArrayList<>();
    keyspace.collectExpired(now, slotAllowed, entry -> names.add(text(entry.key())));
    return names;
  }
}
