package io.baton.store.hash;

import io.baton.store.DroppedTable;
import io.baton.store.ElementBlock;
import io.baton.store.ElementTable;
import io.baton.store.EntryBatch;
import io.baton.store.ExpirySweep;
import io.baton.store.Keyspace;
import io.baton.store.LargeValue;
import io.baton.store.Store;
import io.baton.store.TableNode;
import io.baton.store.ValueType;
import io.baton.store.bytes.ArrayBytes;
import io.baton.store.bytes.Bytes;
import io.baton.store.memory.Budget;
import io.baton.store.memory.Item;
import io.baton.store.memory.Movable;
import io.baton.store.memory.NativeBytes;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The root of a large hash or set. An element's handle is its address. */
final class LargeElements extends LargeValue implements ElementForm {
  private final ValueType type;
  private final ElementTable table;

  /** Present while an element has a deadline. Views do not read it, so forks share it. */
  private @Nullable ExpirySweep sweep;

  private @Nullable DroppedTable dropped;

  LargeElements(Store store, ValueType type) {
    this(store.epoch(), type, new ElementTable(store));
  }

  private LargeElements(long origin, ValueType type, ElementTable table) {
    super(table.store, origin);
    this.type = type;
    this.table = table;
  }

  /** Returns whether the name is new. Only for a private root. */
  boolean put(ArrayBytes name, Bytes value, long deadline) {
    boolean added = table.put(name, value, deadline);
    noteDeadline(deadline);
    return added;
  }

  /** Only for a private root. */
  void remove(ArrayBytes name, long element) {
    table.remove(store.hashOf(name), element);
    noteDeadline(Keyspace.NO_DEADLINE);
  }

  /** Like {@link Keyspace#collectExpired}. */
  boolean collectExpired(long now, LongConsumer visitor) {
    return sweep != null
        && sweep.step(table, now, _ -> true, (_, element) -> visitor.accept(element));
  }

  @Override
  public long size() {
    return table.size();
  }

  @Override
  public long find(ArrayBytes name) {
    return table.find(name);
  }

  @Override
  public long draw(RandomGenerator random) {
    return table.randomEntry(random);
  }

  @Override
  public long collect(long position, int wanted, EntryBatch batch) {
    if (table.root() == null) {
      batch.clear();
      return 0;
    }
    return table.collect(position, wanted, batch);
  }

  @Override
  public ArrayBytes name(long element, Item buffer) {
    return ElementBlock.name(element, buffer);
  }

  @Override
  public Bytes value(long element, Item buffer, NativeBytes window) {
    return ElementBlock.value(element, window);
  }

  @Override
  public long deadline(long element) {
    return ElementBlock.deadline(element);
  }

  @Override
  protected boolean hasFieldDeadlines() {
    return table.timedSize() > 0;
  }

  @Override
  protected long earliestFieldDeadline() {
    return sweep == null ? Long.MAX_VALUE : sweep.earliest();
  }

  @Override
  protected ValueType type() {
    return type;
  }

  @Override
  protected List<Movable> parts() {
    return List.of(table::compact);
  }

  @Override
  protected String encoding() {
    return "hashtable";
  }

  @Override
  protected long bytes() {
    return table.bytes();
  }

  @Override
  protected LargeElements fork() {
    LargeElements fork = new LargeElements(birth(), type, new ElementTable(table));
    fork.sweep = sweep;
    retireRoot(0);
    return fork;
  }

  @Override
  protected LargeElements copy() {
    LargeElements copy = new LargeElements(store.epoch(), type, table.copy());
    copy.noteDeadline(earliestFieldDeadline());
    return copy;
  }

  @Override
  public boolean free(Budget budget) {
    TableNode root = table.root();
    if (root != null) {
      if (dropped == null) {
        dropped = DroppedTable.ofElements(store, root);
      }
      if (!dropped.free(budget)) {
        return false;
      }
    }
    freeRoot();
    return true;
  }

  @Override
  protected void freeRoot() {
    store.largeValues().unregister(this);
  }

  private void noteDeadline(long deadline) {
    if (!hasFieldDeadlines()) {
      sweep = null;
      return;
    }
    if (sweep == null) {
      sweep = new ExpirySweep();
    }
    sweep.expect(deadline);
  }
}
