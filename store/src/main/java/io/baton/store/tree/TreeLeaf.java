package io.baton.store.tree;

import io.baton.store.Packed;
import io.baton.store.PackedItems;
import io.baton.store.PagedString;
import io.baton.store.Store;
import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Slice;
import io.baton.store.memory.Budget;
import io.baton.store.memory.Memory;
import io.baton.store.memory.SizeClasses;
import io.baton.store.memory.StoreFullException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A run of a {@link CountedTree}'s items, as {@link PackedItems} in one block. The block is resized
 * to suit its contents, so a leaf that has just split wastes no more than a full one.
 *
 * <pre>
 * 8 bytes  capacity, lead, size and count, in 16 bits each from the lowest
 * 8 bytes  birth (48 bits), the size that every item has or else 0 (16)
 * 8 bytes  the memory of its long items
 *          unused bytes (the lead), so that a write at the front moves no other item
 *          the items
 * </pre>
 */
final class TreeLeaf extends TreeNode {
  /** A longer item is a {@link PagedString}, and the block has a reference to that. */
  static final int MAX_INLINE_BYTES = 4000;

  private static final int BIRTH = 8;
  private static final int LONG_BYTES = 16;
  private static final int HEADER_BYTES = 24;

  // A leaf splits once it is past either. They bound what a write moves and what a read skips.
  private static final int MAX_BYTES = SizeClasses.round(8000) - HEADER_BYTES;
  private static final int MAX_ITEMS = 128;

  private static final int MIN_GROWING_BYTES = 256;

  /**
   * An item on its way in, or a run of short ones for the end of the tree.
   *
   * @param itemBytes the size that each has, or else 0
   */
  record NewItem(Slice encoded, int count, int itemBytes, @Nullable PagedString outOfLine) {
    NewItem(Slice encoded, @Nullable PagedString outOfLine) {
      this(encoded, 1, encoded.length(), outOfLine);
    }

    static NewItem of(PackedItems run) {
      assert run.count() <= MAX_ITEMS && run.encoded().length() <= MAX_BYTES : "too long a run";
      return new NewItem(run.encoded(), run.count(), run.itemBytes(), null);
    }

    static NewItem of(Store store, Bytes bytes) {
      PackedItems items = store.packedItems().clear();
      if (bytes.length() <= MAX_INLINE_BYTES) {
        return new NewItem(items.add(bytes.onHeap()).encoded(), null);
      }
      PagedString string = PagedString.of(store, bytes);
      return new NewItem(items.addReference(string.root()).encoded(), string);
    }
  }

  private long block;

  // The header's first word, which every change writes back.
  private int capacity;
  private int lead;
  private int size;
  private int count;

  TreeLeaf(Store store, long block) {
    super(store);
    this.block = block;
    long shape = Memory.getLong(block);
    capacity = (char) shape;
    lead = (char) (shape >>> 16);
    size = (char) (shape >>> 32);
    count = (char) (shape >>> 48);
  }

  /** An empty leaf with room for so many bytes of items. */
  static TreeLeaf withRoom(Store store, int bytes) {
    return in(store, store.allocator().allocate(HEADER_BYTES + bytes), bytes);
  }

  /** The address of the first item. */
  static long start(long leaf) {
    return leaf + HEADER_BYTES + (char) (Memory.getLong(leaf) >>> 16);
  }

  static int count(long leaf) {
    return (char) (Memory.getLong(leaf) >>> 48);
  }

  /** The size that every item has, which finds any of them at once, or else 0. */
  static int itemBytes(long leaf) {
    return (char) Memory.getLong(leaf + BIRTH);
  }

  @Override
  long pointer() {
    return block;
  }

  @Override
  long birth() {
    return Memory.getLong(block + BIRTH) >>> Short.SIZE;
  }

  @Override
  long count() {
    return count;
  }

  @Override
  long bytes() {
    return HEADER_BYTES + capacity + longBytes();
  }

  @Override
  TreeLeaf fork() {
    TreeLeaf fork = withRoom(store, capacity).append(this, 0, count);
    retireBlock();
    return fork;
  }

  @Override
  TreeLeaf copy() {
    TreeLeaf copy = withRoom(store, size).append(this, 0, count);
    List<PagedString> copies = new ArrayList<>();
    try {
      copy.forEachLongItem(
          0,
          count,
          (item, at) -> {
            copies.add(item.copy());
            Packed.setReferenceAt(at, copies.getLast().root());
            Memory.addLong(copy.block + LONG_BYTES, copies.getLast().bytes() - item.bytes());
          });
    } catch (StoreFullException e) {
      copies.forEach(PagedString::freeNow);
      copy.retireBlock();
      throw e;
    }
    return copy;
  }

  @Override
  void unshare(long rank) {}

  @Override
  @Nullable TreeLeaf put(long rank, NewItem item, boolean replace, boolean atEnd) {
    int index = (int) rank;
    int offset = offsetOf(index);
    int added = item.encoded().length();
    PagedString replaced = replace ? longItemAt(store, start() + offset) : null;
    if (atEnd && size >= MIN_GROWING_BYTES && size + added > capacity) {
      // More will follow at this end, and each size class on the way would be a copy of the leaf.
      tryResize(Math.max(size + added, Math.min(size + size / 2, MAX_BYTES)));
    }
    splice(offset, replace ? Packed.sizeAt(start() + offset) : 0, added);
    Memory.write(start() + offset, item.encoded(), 0, added);
    expectItemsOf(item.itemBytes());
    count += replace ? 0 : item.count();
    save();
    countLongItem(item.outOfLine(), 1);
    countLongItem(replaced, -1);
    store.largeValues().drop(replaced);
    if (size <= MAX_BYTES && count <= MAX_ITEMS) {
      return null;
    }
    // A tree that grows at one end leaves full leaves behind.
    return split(atEnd ? Math.max(index, 1) : middle());
  }

  @Override
  void remove(CountedTree tree, long from, long to) {
    dropLongItems((int) from, (int) to);
    cut((int) from, (int) to);
  }

  @Override
  boolean isSparse() {
    return size < MAX_BYTES / 4 && count < MAX_ITEMS / 4;
  }

  @Override
  @Nullable TreeLeaf tryMerge(TreeNode node) {
    TreeLeaf next = (TreeLeaf) node;
    if (size + next.size > MAX_BYTES * 7 / 8 || count + next.count > MAX_ITEMS * 7 / 8) {
      return null;
    }
    try {
      TreeLeaf merged = withRoom(store, size + next.size);
      merged.append(this, 0, count).append(next, 0, next.count);
      retireBlock();
      next.retireBlock();
      return merged;
    } catch (StoreFullException _) {
      return null;
    }
  }

  @Override
  long compact(long rank, Budget budget) {
    block = store.allocator().relocate(block, HEADER_BYTES + capacity);
    budget.spendOnCopy(capacity);
    forEachLongItem(
        0,
        count,
        (item, at) -> {
          item.compactPages(budget);
          Packed.setReferenceAt(at, item.relocateRoot());
        });
    return count;
  }

  /** Disposes of a leaf that has been detached, and which a view may see. */
  void drop() {
    forEachLongItem(0, count, (item, _) -> dropLongItem(item, count));
    retireBlock();
  }

  /** Frees a leaf that no view sees. */
  void free(Budget budget) {
    forEachLongItem(0, count, (item, _) -> item.freeInSteps(budget));
    store.allocator().free(block, HEADER_BYTES + capacity);
    budget.spend(2);
  }

  /** Null for an item that is in the block. */
  static @Nullable PagedString longItemAt(Store store, long item) {
    long root = Packed.referenceAt(item);
    return root == Memory.NULL ? null : PagedString.at(store, root);
  }

  private static TreeLeaf in(Store store, long block, int bytes) {
    Memory.putLong(block, SizeClasses.round(HEADER_BYTES + bytes) - HEADER_BYTES);
    Memory.putLong(block + BIRTH, store.epoch() << Short.SIZE);
    Memory.putLong(block + LONG_BYTES, 0);
    return new TreeLeaf(store, block);
  }

  private TreeLeaf append(TreeLeaf source, int from, int to) {
    int offset = source.offsetOf(from);
    int bytes = source.offsetOf(to) - offset;
    Memory.copy(source.start() + offset, start() + size, bytes);
    expectItemsOf(itemBytes(source.block));
    size += bytes;
    count += to - from;
    save();
    source.forEachLongItem(from, to, (item, _) -> countLongItem(item, 1));
    return this;
  }

  private TreeLeaf split(int kept) {
    int bytes = size - offsetOf(kept);
    TreeLeaf rest = in(store, store.allocator().allocateEssential(HEADER_BYTES + bytes), bytes);
    rest.append(this, kept, count);
    Memory.addLong(block + LONG_BYTES, -rest.longBytes());
    cut(kept, count);
    tryResize(size);
    return rest;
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
  private void cut(int from, int to) {
    int offset = offsetOf(from);
    int end = to == count ? size : skip(offset, to - from);
    splice(offset, end - offset, 0);
    count -= to - from;
    save();
  }

  /** Replaces some bytes with room for others. Only growing can fail. */
  private void splice(int offset, int removed, int added) {
    assert !store.allPins().sees(birth()) : "a leaf changes under a view";
    int newSize = size - removed + added;
    if (newSize > capacity) {
      resize(newSize);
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
    if (removed > added && size < capacity - capacity / 4) {
      tryResize(size);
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

  private void tryResize(int bytes) {
    try {
      if (SizeClasses.round(HEADER_BYTES + bytes) != HEADER_BYTES + capacity) {
        resize(bytes);
      }
    } catch (StoreFullException _) {
      // The block stays larger than it need be.
    }
  }

  private void resize(int bytes) {
    long resized = store.allocator().allocate(HEADER_BYTES + bytes);
    Memory.copy(block, resized, HEADER_BYTES);
    Memory.copy(start(), resized + HEADER_BYTES, size);
    store.allocator().free(block, HEADER_BYTES + capacity);
    block = resized;
    lead = 0;
    capacity = SizeClasses.round(HEADER_BYTES + bytes) - HEADER_BYTES;
    save();
  }

  private void save() {
    Memory.putLong(block, capacity | (long) lead << 16 | (long) size << 32 | (long) count << 48);
  }

  private long start() {
    return block + HEADER_BYTES + lead;
  }

  private int offsetOf(int index) {
    return index == count ? size : skip(0, index);
  }

  private void expectItemsOf(int bytes) {
    int known = itemBytes(block);
    Memory.addLong(block + BIRTH, (count == 0 || bytes == known ? bytes : 0) - known);
  }

  private int skip(int offset, int items) {
    int itemBytes = itemBytes(block);
    if (itemBytes > 0) {
      return offset + items * itemBytes;
    }
    int at = offset;
    for (int i = 0; i < items; i++) {
      at += Packed.sizeAt(start() + at);
    }
    return at;
  }

  private long longBytes() {
    return Memory.getLong(block + LONG_BYTES);
  }

  private void countLongItem(@Nullable PagedString item, int sign) {
    if (item != null) {
      Memory.addLong(block + LONG_BYTES, sign * item.bytes());
    }
  }

  /** Visits the long items among {@code [from, to)}, each with the address of its reference. */
  private void forEachLongItem(int from, int to, ObjLongConsumer<PagedString> visitor) {
    if (longBytes() == 0) {
      return;
    }
    long at = start() + offsetOf(from);
    for (int i = from; i < to; i++, at += Packed.sizeAt(at)) {
      PagedString item = longItemAt(store, at);
      if (item != null) {
        visitor.accept(item, at);
      }
    }
  }

  private void dropLongItems(int from, int to) {
    forEachLongItem(
        from,
        to,
        (item, _) -> {
          countLongItem(item, -1);
          dropLongItem(item, to - from);
        });
  }

  /** One item may be freed at once, and several are freed in steps. */
  private void dropLongItem(PagedString item, int droppedTogether) {
    if (droppedTogether > 1) {
      store.largeValues().dropLater(item);
    } else {
      store.largeValues().drop(item);
    }
  }

  private void retireBlock() {
    store.allPins().retire(block, HEADER_BYTES + capacity, birth());
  }
}
