package io.baton.store.list;

import io.baton.store.EditedValue;
import io.baton.store.ElementRun;
import io.baton.store.Entry;
import io.baton.store.Key;
import io.baton.store.Keyspace;
import io.baton.store.OpenValue;
import io.baton.store.Packed;
import io.baton.store.PackedItems;
import io.baton.store.Threshold;
import io.baton.store.ValueType;
import io.baton.store.bytes.ArrayBytes;
import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Slice;
import io.baton.store.memory.Internal;
import io.baton.store.memory.StoreFullException;
import io.baton.store.tree.CountedTree;
import io.baton.store.tree.TreeCursor;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * A key's list, opened for reading or for writing as {@link OpenValue} describes. A write that
 * throws {@link StoreFullException} has changed nothing.
 */
public final class ListValue implements EditedValue {
  /** Finding the last packed element passes over all the others, so they must be few. */
  private static final int MAX_PACKED_ELEMENTS = 256;

  /** The bytes that a {@link Threshold#LIST_SIZE} of -1 stands for. Each step down doubles them. */
  private static final int SMALLEST_LIMIT_BYTES = 4096;

  private static final int LOWEST_LIMIT = -5;

  /** The bytes that a limit on the number of elements allows. */
  private static final int COUNTED_LIMIT_BYTES = 8192;

  private final OpenValue<LargeList> value;
  private final Packed packed;
  private final TreeCursor cursor = new TreeCursor();

  private ListValue(OpenValue<LargeList> value) {
    this.value = value;
    packed = value.packed();
    rewind();
  }

  public static ListValue of(Entry entry) {
    return new ListValue(OpenValue.read(entry, ValueType.LIST, LargeList.class));
  }

  /** An absent key is an empty list. The caller must close it, which deletes an empty list. */
  public static ListValue edit(Keyspace keyspace, Key key) {
    return new ListValue(OpenValue.write(keyspace, key, ValueType.LIST, LargeList.class));
  }

  public long size() {
    LargeList large = value.large();
    return large == null ? packed.count() : large.elements().size();
  }

  /** The element is valid until the next call. A neighbour of the last one is found at once. */
  public Bytes get(long index) {
    return cursor.get(index);
  }

  /** Whether the element at an index is this one. */
  public boolean holds(long index, ArrayBytes element) {
    Bytes found = get(index);
    if (found.length() != element.length()) {
      return false;
    }
    return found.onHeap().compareBytes(element) == 0;
  }

  /** Adds an element before the one at this index, or at the tail if the index is the size. */
  public void insert(long index, Bytes element) {
    put(Objects.checkIndex(index, size() + 1), 0, element);
  }

  /** Adds the values of a run at the tail. If memory runs out, the first few may be there. */
  @Internal
  public void appendAll(ElementRun run) {
    int next = 0;
    if (value.large() != null) {
      PackedItems items = packed.items();
      while (next < run.size() && run.value(next).length() <= CountedTree.MAX_RUN_ITEM_BYTES) {
        items.add(run.value(next++).onHeap());
      }
      if (next > 0) {
        treeToChange().append(items);
        rewind();
      }
    }
    while (next < run.size()) {
      insert(size(), run.value(next++));
    }
  }

  public void set(long index, Bytes element) {
    put(Objects.checkIndex(index, size()), 1, element);
  }

  /** Removes the indexes {@code [from, to)}, in time that does not depend on how many they are. */
  public void remove(long from, long to) {
    Objects.checkFromToIndex(from, to, size());
    if (from == to) {
      return;
    }
    if (value.large() == null) {
      packed.remove(positionOf(from), (int) (to - from));
    } else {
      treeToChange().remove(from, to);
    }
    rewind();
  }

  /** Removes all but the indexes {@code [from, to)}. */
  public void keep(long from, long to) {
    Objects.checkFromToIndex(from, to, size());
    if (value.large() != null) {
      treeToChange().prepareRemoval(0, from);
    } else if (from > 0 && to < size()) {
      PackedItems kept = packed.items();
      for (long index = from; index < to; index++) {
        kept.add((ArrayBytes) get(index));
      }
      packed.replaceAll(kept);
      rewind();
      return;
    }
    remove(to, size());
    remove(0, from);
  }

  /**
   * Removes elements from one end and hands them over, the outermost first.
   *
   * @param begin runs before the first is handed over, and once nothing can fail
   */
  public void pop(long count, boolean fromTail, Runnable begin, Consumer<Bytes> receiver) {
    long from = fromTail ? size() - count : 0;
    long first = fromTail ? size() - 1 : 0;
    int step = fromTail ? -1 : 1;
    if (value.large() == null) {
      Slice[] taken = new Slice[(int) count];
      for (int i = 0; i < taken.length; i++) {
        taken[i] = Slice.of(get(first + (long) i * step).toArray());
      }
      remove(from, from + count);
      begin.run();
      for (Slice element : taken) {
        receiver.accept(element);
      }
    } else {
      treeToChange().prepareRemoval(from, from + count);
      rewind();
      begin.run();
      for (long i = 0; i < count; i++) {
        receiver.accept(get(first + i * step));
      }
      remove(from, from + count);
    }
  }

  @Override
  public void close() {
    value.close(size() == 0);
  }

  private void put(long index, int replaced, Bytes element) {
    if (value.large() != null) {
      put(treeToChange(), index, replaced, element);
    } else if (element.length() > OpenValue.MAX_PACKED_BYTES) {
      promoteWith(index, replaced, element);
    } else {
      PackedItems items = packed.items().add(element.onHeap());
      int at = positionOf(index);
      int bytes = packed.end() + items.encoded().length() - (packed.skip(at, replaced) - at);
      if (packed.fits(items) && isSmall(packed.count() + 1 - replaced, bytes)) {
        packed.replace(at, replaced, items);
      } else {
        promoteWith(index, replaced, element);
      }
    }
    rewind();
  }

  private static void put(CountedTree tree, long index, int replaced, Bytes element) {
    if (replaced == 0) {
      tree.insert(index, element);
    } else {
      tree.set(index, element);
    }
  }

  private boolean isSmall(int elements, int bytes) {
    long limit = value.store().threshold(Threshold.LIST_SIZE);
    return limit >= 0
        ? elements <= Math.max(limit, 1) && bytes <= COUNTED_LIMIT_BYTES
        : elements <= MAX_PACKED_ELEMENTS
            && bytes <= SMALLEST_LIMIT_BYTES << (-1 - Math.max(limit, LOWEST_LIMIT));
  }

  private void promoteWith(long index, int replaced, Bytes element) {
    Consumer<CountedTree> fill =
        tree -> {
          for (int i = 0; i < packed.count(); i++) {
            tree.insert(i, get(i));
          }
          put(tree, index, replaced, element);
        };
    value.promote(LargeList.create(value.store(), fill));
  }

  private int positionOf(long index) {
    return index == packed.count() ? packed.end() : packed.skip(Packed.FIRST, (int) index);
  }

  private CountedTree treeToChange() {
    return value.largeToChange().elements();
  }

  private void rewind() {
    LargeList large = value.large();
    if (large == null) {
      cursor.open(value.address() + Packed.FIRST, packed.count());
    } else {
      cursor.open(large.elements());
    }
  }
}
