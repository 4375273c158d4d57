package io.baton.node.command.sort;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.command.Ranks;
import io.baton.node.command.Typed;
import io.baton.protocol.Doubles;
import io.baton.store.Entry;
import io.baton.store.ValueType;
import io.baton.store.bytes.Bytes;
import io.baton.store.hash.SetValue;
import io.baton.store.list.ListValue;
import io.baton.store.sortedset.SortedSetValue;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Copies the elements of the collection that SORT names, and puts them in the order it asks for.
 */
final class Sorter {
  private static final Comparator<byte[]> BY_BYTES = Arrays::compareUnsigned;

  private final Call call;
  private final SortOptions options;

  /** An element with what it is sorted by: a number, or with ALPHA a text, which may be missing. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared for equality.
  private record Weighed(byte[] element, double number, byte @Nullable [] text) {}

  Sorter(Call call, SortOptions options) {
    this.call = call;
    this.options = options;
  }

  List<byte[]> elements() {
    Entry entry = call.database().read(call.key(1));
    if (entry == null) {
      return List.of();
    }
    return switch (entry.type()) {
      case LIST -> {
        ListValue list = ListValue.of(entry);
        yield ofRanked(list.size(), list::get);
      }
      case SET -> ofSet(SetValue.of(entry));
      default -> {
        SortedSetValue set = SortedSetValue.of(Typed.check(entry, ValueType.SORTED_SET));
        yield ofRanked(set.size(), set::memberAt);
      }
    };
  }

  /** If they are to stay in their own order, only those within the limit are read. */
  private List<byte[]> ofRanked(long size, LongFunction<Bytes> elementAt) {
    Ranks ranks = options.unsorted() ? options.limit(size) : Ranks.of(0, size);
    boolean backwards = options.unsorted() && options.descending();
    List<byte[]> elements = new ArrayList<>();
    for (long rank = ranks.from(); rank < ranks.to(); rank++) {
      elements.add(elementAt.apply(backwards ? size - 1 - rank : rank).toArray());
    }
    return options.unsorted() ? elements : sorted(elements);
  }

  private List<byte[]> ofSet(SetValue set) {
    List<byte[]> members = new ArrayList<>();
    set.forEach(member -> members.add(member.name().toArray()));
    if (!options.unsorted()) {
      return sorted(members);
    }
    // A set has no order of its own, and what is stored, or seen by a script, should have one.
    if (options.destination() != 0 || call.session().propagation().isInAtomic()) {
      members.sort(directed(BY_BYTES));
    }
    return limited(members);
  }

  private List<byte[]> sorted(List<byte[]> elements) {
    Comparator<Weighed> order =
        options.alpha()
            ? (first, second) -> Arrays.compareUnsigned(first.text, second.text)
            : Comparator.comparingDouble(Weighed::number).thenComparing(Weighed::element, BY_BYTES);
    return limited(
        elements.stream().map(this::weigh).sorted(directed(order)).map(Weighed::element).toList());
  }

  private Weighed weigh(byte[] element) {
    KeyPattern by = options.by();
    byte[] weight = element;
    if (by != null) {
      Bytes found = by.lookUp(call, element);
      weight = found == null ? null : found.toArray();
    }
    if (options.alpha() || weight == null) {
      return new Weighed(element, 0, weight);
    }
    double number = Doubles.parse(weight, 0, weight.length);
    if (Double.isNaN(number)) {
      throw new CommandException("ERR One or more scores can't be converted into double");
    }
    // The two zeros are one number.
    return new Weighed(element, number == 0 ? 0 : number, null);
  }

  private <T> Comparator<T> directed(Comparator<T> ascending) {
    return options.descending() ? ascending.reversed() : ascending;
  }

  private List<byte[]> limited(List<byte[]> elements) {
    Ranks ranks = options.limit(elements.size());
    return elements.subList((int) ranks.from(), (int) ranks.to());
  }
}
