package io.baton.store;

import static io.baton.store.Fixtures.key;
import static io.baton.store.Fixtures.reclaimAll;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.store.bytes.ByteSink;
import io.baton.store.bytes.Slice;
import io.baton.store.memory.StoreFullException;
import io.baton.store.rdb.Dump;
import io.baton.store.rdb.PieceReader;
import io.baton.store.rdb.PieceWriter;
import io.baton.store.rdb.RdbException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Changes one key and a plain list of its elements alike, while views come and go, memory runs out,
 * and the value is copied, dumped and moved.
 */
public abstract class RankedModel<E> {
  public static final Key KEY = key("key", 0);

  private static final Key OTHER = key("other", 0);
  private static final int STEPS = 20_000;

  private record Frozen<E>(FrozenSlot slot, List<E> elements) {}

  protected final Store store = new Store(1, 2);
  protected final Keyspace keyspace = store.newKeyspace(1);
  protected final List<E> model = new ArrayList<>();

  /** Makes one change to the key and, if that succeeds, to the model. */
  protected abstract void change(Random random, boolean growing);

  protected abstract List<E> elementsOf(Entry entry);

  /** The larger a value may become, the less often it is packed. */
  @ParameterizedTest
  @ValueSource(ints = {40, 400, STEPS})
  void followsItsModelAndLeaksNothing(int cycle) throws RdbException {
    Random random = new Random(cycle);
    List<Frozen<E>> views = new ArrayList<>();
    for (int step = 0; step < STEPS; step++) {
      changeWithLittleMemory(random, step % cycle < cycle * 2 / 3);
      if (random.nextInt(200) == 0) {
        views.add(new Frozen<>(keyspace.freeze(0), List.copyOf(model)));
      } else if (random.nextInt(400) < views.size()) {
        moveAndCheck(views.remove(random.nextInt(views.size())));
      } else if (random.nextInt(500) == 0) {
        replaceByCopy(random.nextBoolean());
      } else if (step % cycle == 0) {
        keyspace.delete(KEY);
        model.clear();
      }
      store.reclaim();
    }
    for (Frozen<E> view : views) {
      moveAndCheck(view);
    }
    assertThat(contents(keyspace)).isEqualTo(model);
    reclaimAll(store);
    assertThat(store.usedBytes()).isEqualTo(keyspace.bytes(0));
    keyspace.clear();
    reclaimAll(store);
    assertThat(store.usedBytes()).isZero();
    store.close();
  }

  private void changeWithLittleMemory(Random random, boolean growing) {
    boolean starved = random.nextInt(10) == 0;
    store.allocator().limitTo(starved ? store.usedBytes() + random.nextInt(2000) : Long.MAX_VALUE);
    try {
      change(random, growing);
    } catch (StoreFullException e) {
      assertThat(starved).isTrue();
    }
    store.allocator().limitTo(Long.MAX_VALUE);
    assertThat(keyspace.size()).isEqualTo(model.isEmpty() ? 0 : 1);
  }

  private void replaceByCopy(boolean throughDump) throws RdbException {
    Entry entry = keyspace.find(KEY);
    if (entry != null && throughDump) {
      byte[] payload = Dump.serialize(entry);
      Dump.restore(Slice.of(payload), keyspace, OTHER, Keyspace.NO_DEADLINE);
    } else {
      keyspace.copy(KEY, keyspace, OTHER);
    }
    keyspace.rename(OTHER, keyspace, KEY);
    assertThat(contents(keyspace)).isEqualTo(model);
  }

  private void moveAndCheck(Frozen<E> view) throws RdbException {
    Keyspace target = store.newKeyspace(1);
    PieceWriter writer = new PieceWriter();
    PieceReader reader = new PieceReader((_, _, _) -> 0);
    ByteSink pieces = new ByteSink();
    for (boolean done = false; !done; pieces.clear()) {
      done = writer.step(view.slot(), pieces, 2000);
      reader.apply(new Slice().set(pieces.array(), 0, pieces.size()), target);
    }
    view.slot().close();
    assertThat(contents(target)).isEqualTo(view.elements());
    target.clear();
  }

  private List<E> contents(Keyspace holder) {
    Entry entry = holder.find(KEY);
    return entry == null ? List.of() : elementsOf(entry);
  }
}
