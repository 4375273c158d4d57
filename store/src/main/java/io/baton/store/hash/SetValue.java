package io.baton.store.hash;

import static io.baton.store.ValueType.SET;

import io.baton.store.Entry;
import io.baton.store.Key;
import io.baton.store.Keyspace;
import io.baton.store.OpenValue;
import io.baton.store.Packed;
import io.baton.store.PackedItems;
import io.baton.store.Store;
import io.baton.store.Threshold;
import io.baton.store.bytes.ArrayBytes;
import io.baton.store.bytes.Integers;
import io.baton.store.bytes.Slice;
import org.jspecify.annotations.Nullable;

/** A set. While it is small and holds only integers, its members come in ascending order. */
public final class SetValue extends UnorderedValue {
  private SetValue(OpenValue<LargeElements> open) {
    super(open, SET, BEFORE_ALL);
  }

  public static SetValue of(Entry entry) {
    return of(entry.store(), entry);
  }

  /** Reads a set or an absent key. */
  public static SetValue of(Store store, @Nullable Entry entry) {
    return new SetValue(OpenValue.read(store, entry, SET, LargeElements.class));
  }

  /** Edits a set or an absent key. */
  public static SetValue edit(Keyspace keyspace, Key key) {
    return new SetValue(OpenValue.write(keyspace, key, SET, LargeElements.class));
  }

  /** Returns whether the member is new. */
  public boolean add(ArrayBytes member) {
    ElementForm form = form();
    if (form.find(member) != ElementForm.NONE) {
      return false;
    }
    boolean packed =
        switch (form) {
          case PackedIntegers integers ->
              Integers.isInteger(member) ? tryAdd(integers, member) : tryRepackWith(member);
          case PackedElements _ -> tryAppend(member);
          case LargeElements _ -> false;
        };
    if (packed && isLong(member) && !Packed.isIntegerSet(open.address())) {
      open.noteLongElement();
    }
    return packed || promoted().put(member, Slice.EMPTY, Keyspace.NO_DEADLINE);
  }

  @Override
  long mostPacked() {
    return Math.max(threshold(Threshold.SET_INTEGERS), threshold(Threshold.SET_ENTRIES));
  }

  @Override
  ElementForm packedForm() {
    return !open.exists() || Packed.isIntegerSet(open.address())
        ? new PackedIntegers(open)
        : new PackedElements(open.packed(), 1);
  }

  private boolean tryAdd(PackedIntegers integers, ArrayBytes member) {
    long number = Integers.parse(member);
    boolean fits = integers.size() < threshold(Threshold.SET_INTEGERS) && integers.fits(number);
    if (fits) {
      integers.add(number);
    }
    return fits;
  }

  private boolean tryAppend(ArrayBytes member) {
    if (!mayPack(member)) {
      return false;
    }
    Packed packed = open.packed();
    PackedItems items = packed.items().add(member);
    boolean fits = packed.fits(items);
    if (fits) {
      packed.insert(packed.end(), items);
    }
    return fits;
  }

  /** Turns the integers, if there are any, into a sequence of strings. */
  private boolean tryRepackWith(ArrayBytes member) {
    if (!mayPack(member)) {
      return false;
    }
    PackedItems items = open.packed().items();
    Walk walk = walk();
    for (Element element; (element = walk.next()) != null; ) {
      ArrayBytes name = element.name();
      if (isLong(name)) {
        return false;
      }
      items.add(name);
    }
    boolean fits = Packed.fitAlone(items.add(member));
    if (fits) {
      open.packed().replaceAll(items);
    }
    return fits;
  }

  private boolean mayPack(ArrayBytes member) {
    return size() < threshold(Threshold.SET_ENTRIES)
        && open.staysPacked(isLong(member), size() + 1, (long) open.length() + member.length());
  }

  private boolean isLong(ArrayBytes member) {
    return member.length() > threshold(Threshold.SET_VALUE_BYTES);
  }
}
