package io.baton.store.hash;

import io.baton.store.ElementBlock;
import io.baton.store.ElementRun;
import io.baton.store.ElementTable;
import io.baton.store.EntryBatch;
import io.baton.store.ExpirySweep;
import io.baton.store.Keyspace;
import io.baton.store.LargeValue;
import io.baton.store.Store;
import io.baton.store.ValueType;
import io.baton.store.bytes.ArrayBytes;
import io.baton.store.bytes.Bytes;
import io.baton.store.memory.Budget;
import io.baton.store.memory.Item;
import io.baton.store.memory.Movable;
import io.baton.store.memory.NativeBytes;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.random.RandomGenerator;

/** The root of a large hash or set. An element's handle is its address. */
final class LargeElements extends LargeValue implements ElementForm {

  /** A hash's {@link ExpirySweep}, valid while a field has a deadline. It changes under views. */
  private static final int SWEEP = FIELDS + ElementTable.BYTES;

  private static final Kind<LargeElements> SET =
      new Kind<>(ValueType.SET, SWEEP, (store, root) -> new LargeElements(store, root, false));
  private static final Kind<LargeElements> HASH =
      new Kind<>(
          ValueType.HASH,
          SWEEP + ExpirySweep.BYTES,
          (store, root) -> new LargeElements(store, root, true));

  private final boolean isHash;
  private final ElementTable table;

  private LargeElements(Store store, long root, boolean isHash) {
    super(store, root);
    this.isHash = isHash;
    table = new ElementTable(this);
  }

  /** A new value, which is freed again if filling it fails. */
  static LargeElements create(Store store, ValueType type, Consumer<LargeElements> fill) {
    return filled((type == ValueType.HASH ? HASH : SET).create(store), fill);
  }

  /** Returns whether the name is new. Only for a private root. */
  boolean put(ArrayBytes name, Bytes value, long deadline) {
    ExpirySweep sweep = deadline == Keyspace.NO_DEADLINE ? null : sweep();
    boolean added = table.put(name, value, deadline);
    if (sweep != null) {
      sweep.expect(deadline);
      sweep.saveTo(root() + SWEEP);
    }
    return added;
  }

  void prepareFor(ElementRun run) {
    table.expect(run.expected());
    table.prefetch(run);
  }

  /** Only for a private root. */
  void remove(ArrayBytes name, long element) {
    table.delete(store.hashOf(name), element);
  }

  /** Like {@link Keyspace#collectExpired}. */
  boolean collectExpired(long now, LongConsumer visitor) {
    if (!hasFieldDeadlines()) {
      return false;
    }
    ExpirySweep sweep = sweep();
    boolean more = sweep.step(table, now, _ -> true, (_, element) -> visitor.accept(element));
    sweep.saveTo(root() + SWEEP);
    return more;
  }

  /** Counts the fields whose deadline is before {@code now}. Only for the live value. */
  long countExpired(long now) {
    return earliestFieldDeadline() < now ? table.countExpired(now) : 0;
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

    return table.collect(position, wanted, batch);
  }

  @Override
  public ArrayBytes name(long element, Item buffer) {
    return ElementBlock.name(element, buffer);
  }

  @Override
  public Bytes value(long element, Item buffer, NativeBytes window) {
    return ElementBlock.value(store, element, window);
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
    return hasFieldDeadlines() ? ExpirySweep.earliestAt(root() + SWEEP) : Long.MAX_VALUE;
  }

  @Override
  protected Kind<LargeElements> kind() {
    return isHash ? HASH : SET;
  }

  @Override
  protected List<Movable> parts() {
    return List.of(table::compact);
  }

  @Override
  protected long elementCount() {
    return size();
  }

  @Override
  protected String encoding() {
    return "hashtable";
  }

  @Override
  protected long contentBytes() {
    return table.bytes();
  }

  @Override
  protected LargeElements copy() {
    LargeElements copy = filled(kind().create(store), empty -> empty.table.copyFrom(table));
    if (hasFieldDeadlines()) {
      ExpirySweep sweep = new ExpirySweep();
      sweep.expect(earliestFieldDeadline());
      sweep.saveTo(copy.root() + SWEEP);
    }
    return copy;
  }

  @Override
  protected boolean freeContent(Budget budget) {
    return table.free(budget);
  }

  private ExpirySweep sweep() {
    return hasFieldDeadlines() ? ExpirySweep.savedAt(root() + SWEEP) : new ExpirySweep();
  }
}
