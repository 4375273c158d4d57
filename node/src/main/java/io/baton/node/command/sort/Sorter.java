package io.baton.node.command.sort;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.command.Ranks;
import io.baton.node.command.Typed;
import io.baton.protocol.Doubles;
import io.baton.store.Entry;
import io.baton.store.ValueType;
import io.baton.store.bytes.ArrayBytes;
import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Slice;
import io.baton.store.hash.Element;
import io.baton.store.hash.SetValue;
import io.baton.store.hash.UnorderedValue;
import io.baton.store.list.ListValue;
import io.baton.store.scratch.ElementSorter;
import io.baton.store.sortedset.SortedSetValue;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Copies the elements of the collection that SORT names, and puts them in the order it asks for.
 */
final class Sorter implements AutoCloseable {
  private final Call call;
  private final SortOptions options;
  private final ElementSorter elements;

  /** The indexes of the copies that LIMIT leaves. */
  private Ranks wanted = Ranks.NONE;

  Sorter(Call call, SortOptions options) {
    this.call = call;
    this.options = options;
    this.elements = new ElementSorter(call.database().keyspace().store(), options.descending());
  }

  /** Returns how many elements there are within the limit. */
  long sort() {
    Entry entry = call.database().read(call.key(1));
    if (entry == null) {
      return 0;
    }
    switch (entry.type()) {
      case LIST -> {
        ListValue list = ListValue.of(entry);
        takeRanked(list.size(), list::get);
      }
      case SET -> takeSet(SetValue.of(entry));
      default -> {
        SortedSetValue set = SortedSetValue.of(Typed.check(entry, ValueType.SORTED_SET));
        takeRanked(set.size(), set::memberAt);
      }
    }
    return wanted.count();
  }

  void forEach(Consumer<Bytes> visitor) {
    for (long index = wanted.from(); index < wanted.to(); index++) {
      visitor.accept(elements.elementAt(index));
    }
  }

  @Override
  public void close() {
    elements.close();
  }

  private void takeRanked(long size, LongFunction<Bytes> elementAt) {
    if (!options.unsorted()) {
      for (long rank = 0; rank < size; rank++) {
        addWeighed(elementAt.apply(rank));
      }
      sortCopies();
      return;
    }
    Ranks ranks = options.limit(size);
    for (long rank = ranks.from(); rank < ranks.to(); rank++) {
      elements.addByItself(elementAt.apply(options.descending() ? size - 1 - rank : rank));
    }
    wanted = Ranks.of(0, ranks.count());
  }

  private void takeSet(SetValue set) {
    if (!options.unsorted()) {
      set.forEach(member -> addWeighed(member.name()));
      sortCopies();
    } else if (options.destination() != 0 || call.session().propagation().isInAtomic()) {
      // A set has no order of its own, and what is stored, or seen by a script, should have one.
      set.forEach(member -> elements.addByItself(member.name()));
      sortCopies();
    } else {
      wanted = options.limit(set.size());
      UnorderedValue.Walk walk = set.walk();
      for (Element member; elements.size() < wanted.to() && (member = walk.next()) != null; ) {
        elements.addByItself(member.name());
      }
    }
  }

  private void sortCopies() {
    wanted = options.limit(elements.size());
    elements.sort(wanted.from(), wanted.to());
  }

  private void addWeighed(Bytes element) {
    KeyPattern by = options.by();
    if (!options.alpha()) {
      elements.addByNumber(element, numberIn(by == null ? element : by.lookUp(call, element)));
    } else if (by == null) {
      elements.addByItself(element);
    } else {
      elements.addByText(element, by.lookUp(call, element));
    }
  }

  private static double numberIn(@Nullable Bytes weight) {
    if (weight == null) {
      return 0;
    }
    ArrayBytes text = weight instanceof ArrayBytes inArray ? inArray : Slice.of(weight.toArray());
    double number = Doubles.parse(text.array(), text.offset(), text.length());
    if (Double.isNaN(number)) {
      throw new CommandException("ERR One or more scores can't be converted into double");
    }
    return number;
  }
}
