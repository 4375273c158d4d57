package io.baton.lua.vm;

import static io.baton.lua.vm.Nil.NIL;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A table: an array for the keys 1 to n, and a hash part for the rest. The array is sized by 5.1's
 * rule (the largest power of two that is more than half full, chosen when the hash part overflows),
 * because scripts can tell: it decides the length of a table with holes, and the order of {@code
 * pairs}. No method here consults the metatable.
 */
public final class Table extends Reference {
  /** What {@link #advance} answers after the last entry. */
  public static final int END = -1;

  private static final int BYTES = 96;

  /** A slot and a node include the numbers that they may hold, which are not charged elsewhere. */
  private static final int SLOT_BYTES = 20;

  private static final int NODE_BYTES = 44;
  private static final Value[] NO_VALUES = {};

  private final Heap heap;
  private Value[] array = NO_VALUES;
  private HashPart hash = HashPart.EMPTY;
  private @Nullable Table metatable;
  private boolean readOnly;

  public Table(Heap heap) {
    this(heap, 0, 0);
  }

  /** A table with room for a number of list items and of other keys. */
  public Table(Heap heap, int items, int fields) {
    super(heap, BYTES);
    this.heap = heap;
    if (items > 0 || fields > 0) {
      resize(items, fields);
    }
  }

  @Override
  public String type() {
    return "table";
  }

  public @Nullable Table metatable() {
    return metatable;
  }

  public void metatable(@Nullable Table table) {
    checkWritable();
    metatable = table;
  }

  /** Makes this table read-only for scripts. The host can still {@link #put}. */
  public void seal() {
    readOnly = true;
  }

  public boolean isSealed() {
    return readOnly;
  }

  public Value get(int index) {
    return index >= 1 && index <= array.length ? array[index - 1] : hash.get(new Num(index));
  }

  public Value get(Value key) {
    int index = indexOf(key);
    return index >= 1 && index <= array.length ? array[index - 1] : hash.get(key);
  }

  /** Stores on behalf of a script. */
  public void set(int index, Value value) {
    checkWritable();
    if (index >= 1 && index <= array.length) {
      array[index - 1] = value;
    } else {
      put(new Num(index), value);
    }
  }

  /** Stores on behalf of a script. */
  public void set(Value key, Value value) {
    checkWritable();
    if (key.isNil()) {
      throw LuaError.fault("table index is nil");
    }
    if (key instanceof Num number && Double.isNaN(number.value())) {
      throw LuaError.fault("table index is NaN");
    }
    put(key, value);
  }

  /** Stores on behalf of the host, even if the table is sealed. */
  public void put(Value key, Value value) {
    int index = indexOf(key);
    if (index >= 1 && index <= array.length) {
      array[index - 1] = value;
    } else if (!hash.put(key, value)) {
      rebalance(key);
      put(key, value);
    }
  }

  public void put(String name, Value value) {
    put(new Str(name), value);
  }

  /** Adds a builtin under a name. */
  public void define(String name, Routine routine) {
    put(name, new Builtin(heap, routine));
  }

  /** An index whose value is not nil while the next one's is, or 0. */
  public int length() {
    int present = array.length;
    if (present > 0 && array[present - 1].isNil()) {
      return borderBetween(0, present);
    }
    if (hash.size() == 0) {
      return present;
    }
    int probe = present + 1;
    while (!get(probe).isNil()) {
      if (probe > Integer.MAX_VALUE / 2) {
        return firstBorder();
      }
      present = probe;
      probe *= 2;
    }
    return borderBetween(present, probe);
  }

  /** The cursor of the entry after another, or {@link #END}. A traversal starts from END too. */
  public int advance(int cursor) {
    int size = array.length + hash.size();
    int next = cursor + 1;
    while (next < size && valueAt(next).isNil()) {
      next++;
    }
    heap.spend(next - cursor);
    return next < size ? next : END;
  }

  public int cursorOf(Value key) {
    if (key.isNil()) {
      return END;
    }
    int index = indexOf(key);
    if (index >= 1 && index <= array.length) {
      return index - 1;
    }
    int node = hash.find(key);
    if (node == HashPart.ABSENT) {
      throw LuaError.fault("invalid key to 'next'");
    }
    return array.length + node;
  }

  public Value keyAt(int cursor) {
    return cursor < array.length ? new Num(cursor + 1) : hash.keys[cursor - array.length];
  }

  public Value valueAt(int cursor) {
    return cursor < array.length ? array[cursor] : hash.values[cursor - array.length];
  }

  /** Stores a constructor's items after the first {@code done}. */
  void setItems(int done, Value[] source, int from, int count) {
    if (done + count > array.length) {
      resize(done + count, hash.size());
    }
    System.arraycopy(source, from, array, done, count);
  }

  void checkWritable() {
    if (readOnly) {
      throw LuaError.fault("Attempt to modify a readonly table");
    }
  }

  @Override
  void trace(Census census) {
    census.add(BYTES + (long) SLOT_BYTES * array.length + (long) NODE_BYTES * hash.size());
    census.reach(metatable);
    census.reach(array, array.length);
    census.reach(hash.keys, hash.size());
    census.reach(hash.values, hash.size());
  }

  static Value[] nils(int count) {
    Value[] values = new Value[count];
    Arrays.fill(values, NIL);
    return values;
  }

  /** The key as an int if it is a whole number, else 0. */
  private static int indexOf(Value key) {
    return key instanceof Num number && (int) number.value() == number.value()
        ? (int) number.value()
        : 0;
  }

  private int borderBetween(int present, int absent) {
    while (absent - present > 1) {
      int middle = (present + absent) >>> 1;
      if (get(middle).isNil()) {
        absent = middle;
      } else {
        present = middle;
      }
    }
    return present;
  }

  private int firstBorder() {
    int length = 0;
    while (!get(length + 1).isNil()) {
      length++;
    }
    return length;
  }

  private void rebalance(Value newKey) {
    if (array.length == 0 && newKey instanceof Str && hash.hasOnlyStringKeys()) {
      heap.spend(hash.size());
      resize(0, hash.size() + 1);
      return;
    }
    int[] indexesByPower = new int[Integer.SIZE];
    int entries = 1;
    tally(indexesByPower, indexOf(newKey));
    for (int at = advance(END); at != END; at = advance(at)) {
      tally(indexesByPower, at < array.length ? at + 1 : indexOf(keyAt(at)));
      entries++;
    }
    int slots = 0;
    int inArray = 0;
    int indexes = 0;
    for (int power = 0; (1 << power) / 2 < entries; power++) {
      indexes += indexesByPower[power];
      if (indexes > (1 << power) / 2) {
        slots = 1 << power;
        inArray = indexes;
      }
    }
    resize(slots, entries - inArray);
  }

  private static void tally(int[] indexesByPower, int index) {
    if (index > 0) {
      indexesByPower[powerFor(index)]++;
    }
  }

  /** The lowest power of two that is no less than a positive number. */
  private static int powerFor(int number) {
    return Integer.SIZE - Integer.numberOfLeadingZeros(number - 1);
  }

  private void resize(int slots, int fields) {
    int nodes = fields == 0 ? 0 : 1 << powerFor(fields);
    Value[] oldArray = array;
    HashPart oldHash = hash;
    heap.charge(
        (long) SLOT_BYTES * Math.max(0, slots - oldArray.length) + (long) NODE_BYTES * nodes);
    if (slots != oldArray.length) {
      array = Arrays.copyOf(oldArray, slots);
      Arrays.fill(array, Math.min(slots, oldArray.length), slots, NIL);
    }
    hash = nodes == 0 ? HashPart.EMPTY : new HashPart(nodes);
    for (int i = slots; i < oldArray.length; i++) {
      if (!oldArray[i].isNil()) {
        put(new Num(i + 1), oldArray[i]);
      }
    }
    for (int node = oldHash.size() - 1; node >= 0; node--) {
      if (!oldHash.values[node].isNil()) {
        put(oldHash.keys[node], oldHash.values[node]);
      }
    }
  }
}
