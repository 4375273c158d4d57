package io.baton.store.tree;

import static io.baton.store.memory.Memory.NULL;

import io.baton.store.Packed;
import io.baton.store.PackedItems;
import io.baton.store.PagedString;
import io.baton.store.Store;
import io.baton.store.bytes.ArrayBytes;
import io.baton.store.bytes.Slice;
import io.baton.store.memory.Budget;
import io.baton.store.memory.Garbage;
import io.baton.store.memory.Internal;
import io.baton.store.memory.Memory;
import io.baton.store.memory.RetiredBlock;
import io.baton.store.memory.SizeClasses;
import io.baton.store.memory.StoreFullException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A run of a {@link CountedTree}'s items, as {@link PackedItems} in one block. The block is resized
 * to suit its contents, so a leaf that has just split wastes no more than a full one.
 */
@Internal
public final class TreeLeaf extends TreeNode {
  /** A longer item is a {@link PagedString}, and one byte keeps its place in the block. */
  static final int MAX_INLINE_BYTES = 4000;

  // A leaf splits once it is past either. They bound what a write moves and what a read skips.
  private static final int MAX_BYTES = SizeClasses.round(8000);
  private static final int MAX_ITEMS = 128;

  /** An item on its way in. */
  record NewItem(Slice encoded, @Nullable PagedString outOfLine) {
    static NewItem of(Store store, ArrayBytes bytes) {
      PackedItems items = store.packedItems().clear();
      if (bytes.length() <= MAX_INLINE_BYTES) {
        return new NewItem(items.add(bytes).encoded(), null);
      }
      return new NewItem(items.add(0).encoded(), PagedString.of(store, bytes));
    }
  }

  private long block = NULL;
  private int capacity;

  /** Unused bytes before the first item, so that a write at the front moves no other item. */
  private int lead;

  private int size;
  private int count;

  /** The size that every item has, which lets a write find its place at once, or else 0. */
  private int itemBytes;

  /** Null until there is a long item. From then on it has a place for every item. */
  private @Nullable List<@Nullable PagedString> longItems;

  private long longBytes;

  /** An empty leaf, which has no block yet. */
  TreeLeaf(Store store) {
    super(store);
  }

  /** The address of the first item. */
  public long start() {
    return block + lead;
  }

  /** Null for an item that is in the block. */
  @Nullable PagedString longItem(int index) {
    return longItems == null ? null : longItems.get(index);
  }

  @Override
  public long count() {
    return count;
  }

  @Override
  long bytes() {
    return capacity + longBytes;
  }

  @Override
  TreeLeaf firstLeaf() {
    return this;
  }

  @Override
  TreeLeaf fork(Store store) {
    TreeLeaf fork = withRoom(store, capacity).append(this, 0, count);
    retireBlock(store);
    return fork;
  }

  @Override
  TreeLeaf copy(Store store) {
    TreeLeaf copy = withRoom(store, size).appendInline(this, 0, size, count);
    try {
      for (int i = 0; longItems != null && i < count; i++) {
        PagedString outOfLine = longItem(i);
        copy.setLongItem(i, outOfLine == null ? null : outOfLine.copy());
      }
    } catch (StoreFullException e) {
      copy.drop(store);
      throw e;
    }
    return copy;
  }

  @Override
  void unshare(Store store, long rank) {}

  @Override
  @Nullable TreeLeaf put(Store store, long rank, NewItem item, boolean replace, boolean atEnd) {
    int index = (int) rank;
    int offset = offsetOf(index);
    int replaced = replace ? Packed.sizeAt(start() + offset) : 0;
    splice(store, offset, replaced, item.encoded().length());
    Memory.write(start() + offset, item.encoded(), 0, item.encoded().length());
    expectItemsOf(item.encoded().length());
    if (replace) {
      store.largeValues().drop(longItem(index));
    } else {
      count++;
      if (longItems != null) {
        longItems.add(index, null);
      }
    }
    setLongItem(index, item.outOfLine());
    if (size <= MAX_BYTES && count <= MAX_ITEMS) {
      return null;
    }
    // A tree that grows at one end leaves full leaves behind.
    return trySplit(store, atEnd ? Math.max(index, 1) : middle());
  }

  @Override
  void remove(CountedTree tree, long from, long to) {
    dropLongItems(tree.store(), (int) from, (int) to);
    cut(tree.store(), (int) from, (int) to);
  }

  @Override
  boolean isSparse() {
    return size < MAX_BYTES / 4 && count < MAX_ITEMS / 4;
  }

  @Override
  @Nullable TreeLeaf tryMerge(Store store, TreeNode node) {
    TreeLeaf next = (TreeLeaf) node;
    if (size + next.size > MAX_BYTES * 7 / 8 || count + next.count > MAX_ITEMS * 7 / 8) {
      return null;
    }
    try {
      TreeLeaf merged = withRoom(store, size + next.size);
      merged.append(this, 0, count).append(next, 0, next.count);
      retireBlock(store);
      next.retireBlock(store);
      return merged;
    } catch (StoreFullException _) {
      return null;
    }
  }

  /** Only while no view is open. */
  void relocate(Store store, Budget budget) {
    block = store.allocator().relocate(block, capacity);
    budget.spendOnCopy(capacity);
  }

  /** Disposes of a leaf that has been detached, and which a view may see. */
  void drop(Store store) {
    dropLongItems(store, 0, count);
    retireBlock(store);
  }

  /** Frees a leaf that no view sees. */
  void free(Store store, Budget budget) {
    for (int i = 0; longItems != null && i < count; i++) {
      PagedString outOfLine = longItem(i);
      if (outOfLine != null) {
        store.discard(outOfLine);
        budget.spend(1);
      }
    }
    store.allocator().free(block, capacity);
    budget.spend(2);
  }

  private static TreeLeaf withRoom(Store store, int bytes) {
    TreeLeaf leaf = new TreeLeaf(store);
    leaf.block = store.allocator().allocate(bytes);
    leaf.capacity = SizeClasses.round(bytes);
    return leaf;
  }

  private TreeLeaf append(TreeLeaf source, int from, int to) {
    int first = count;
    int offset = source.offsetOf(from);
    appendInline(source, offset, source.offsetOf(to) - offset, to - from);
    for (int i = from; source.longItems != null && i < to; i++) {
      setLongItem(first + i - from, source.longItem(i));
    }
    return this;
  }

  private TreeLeaf appendInline(TreeLeaf source, int offset, int bytes, int items) {
    Memory.copy(source.start() + offset, start() + size, bytes);
    expectItemsOf(source.itemBytes);
    size += bytes;
    count += items;
    if (longItems != null) {
      longItems.addAll(Collections.nCopies(items, null));
    }
    return this;
  }

  /** Without memory the leaf stays too large, and the next write tries again. */
  private @Nullable TreeLeaf trySplit(Store store, int kept) {
    try {
      TreeLeaf rest = withRoom(store, size - offsetOf(kept)).append(this, kept, count);
      cut(store, kept, count);
      tryResize(store, size);
      return rest;
    } catch (StoreFullException _) {
      return null;
    }
  }

  /** The index that halves the bytes, with an item on either side. */
  private int middle() {
    int index = 1;
    for (int at = skip(0, 1); index < count - 1 && at < size / 2; index++) {
      at = skip(at, 1);
    }
    return index;
  }

  /** Takes items out, and leaves the long ones among them to the caller. */
  private void cut(Store store, int from, int to) {
    int offset = offsetOf(from);
    int end = to == count ? size : skip(offset, to - from);
    splice(store, offset, end - offset, 0);
    if (longItems != null) {
      for (int i = from; i < to; i++) {
        setLongItem(i, null);
      }
      longItems.subList(from, to).clear();
    }
    count -= to - from;
  }

  /** Replaces some bytes with room for others. Only growing can fail. */
  private void splice(Store store, int offset, int removed, int added) {
    assert !store.allPins().sees(birth()) : "a leaf changes under a view";
    int newSize = size - removed + added;
    if (newSize > capacity) {
      resize(store, newSize);
    }
    int after = size - offset - removed;
    long from = start();
    lead = leadAfterGrowth(added - removed, offset, after);
    if (start() < from) {
      Memory.copy(from, start(), offset);
    }
    if (from + removed != start() + added) {
      Memory.copy(from + offset + removed, start() + offset + added, after);
    }
    if (start() > from) {
      Memory.copy(from, start(), offset);
    }
    size = newSize;
    assert lead >= 0 && lead + size <= capacity : "the items overrun their block";
    if (size < capacity - capacity / 4) {
      tryResize(store, size);
    }
  }

  /**
   * Chooses to move the fewer of the bytes before and after a change, if there is room for that.
   */
  private int leadAfterGrowth(int growth, int before, int after) {
    int spare = capacity - size - growth;
    if (growth <= lead && (before < after || lead > spare)) {
      return lead - growth;
    } else if (before == 0) {
      return spare;
    }
    return lead <= spare ? lead : 0;
  }

  private void tryResize(Store store, int bytes) {
    try {
      if (SizeClasses.round(bytes) != capacity) {
        resize(store, bytes);
      }
    } catch (StoreFullException _) {
      // The block stays larger than it need be.
    }
  }

  private void resize(Store store, int bytes) {
    long resized = store.allocator().allocate(bytes);
    if (block != NULL) {
      Memory.copy(start(), resized, size);
      store.allocator().free(block, capacity);
    }
    block = resized;
    lead = 0;
    capacity = SizeClasses.round(bytes);
  }

  private int offsetOf(int index) {
    return index == count ? size : skip(0, index);
  }

  private void expectItemsOf(int bytes) {
    itemBytes = count == 0 || bytes == itemBytes ? bytes : 0;
  }

  private int skip(int offset, int items) {
    if (itemBytes > 0) {
      return offset + items * itemBytes;
    }
    int at = offset;
    for (int i = 0; i < items; i++) {
      at += Packed.sizeAt(start() + at);
    }
    return at;
  }

  private void setLongItem(int index, @Nullable PagedString item) {
    if (longItems == null && item != null) {
      longItems = new ArrayList<@Nullable PagedString>(Collections.nCopies(count, null));
    }
    if (longItems != null) {
      PagedString old = longItems.set(index, item);
      longBytes += (item == null ? 0 : item.bytes()) - (old == null ? 0 : old.bytes());
    }
  }

  /** One item may be freed at once, and several are freed in steps. */
  private void dropLongItems(Store store, int from, int to) {
    for (int i = from; longItems != null && i < to; i++) {
      PagedString item = longItem(i);
      if (item != null && to - from > 1) {
        store.allPins().retire(item, item.bytes(), store.epoch());
      } else {
        store.largeValues().drop(item);
      }
    }
  }

  private void retireBlock(Store store) {
    if (store.allPins().sees(birth())) {
      Garbage retired = new RetiredBlock(store.allocator(), block, capacity, birth());
      store.allPins().retire(retired, capacity, store.epoch());
    } else {
      store.allocator().free(block, capacity);
    }
  }
}
