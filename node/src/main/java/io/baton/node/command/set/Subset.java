package io.baton.node.command.set;

import io.baton.store.Draft;
import io.baton.store.Store;
import io.baton.store.bytes.ArrayBytes;
import io.baton.store.hash.Element;
import io.baton.store.hash.SetValue;
import io.baton.store.hash.UnorderedValue;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/**
 * An intersection or a difference: some of the members of one of its sets.
 *
 * @param inOthers whether a member must be in all the others, or else in none
 */
record Subset(SetValue source, List<SetValue> others, boolean inOthers) {
  /** Its source is the smallest set. */
  static Subset intersection(List<SetValue> sets) {
    List<SetValue> bySize = sets.stream().sorted(Comparator.comparingLong(SetValue::size)).toList();
    return new Subset(bySize.getFirst(), bySize.subList(1, bySize.size()), true);
  }

  /** Costs no more than the members of all the sets together, however many sets there are. */
  static void withDifference(List<SetValue> sets, Store store, Consumer<Subset> user) {
    SetValue first = sets.getFirst();
    List<SetValue> others = sets.subList(1, sets.size());
    long othersSize = others.stream().mapToLong(SetValue::size).sum();
    if (first.size() * others.size() <= 2 * (first.size() + othersSize)) {
      user.accept(new Subset(first, others, false));
      return;
    }
    try (Draft draft = new Draft(store);
        SetValue union = SetValue.edit(draft.keyspace(), draft.key())) {
      Sets.addAll(others, union);
      user.accept(new Subset(first, List.of(union), false));
    }
  }

  /** Whether it has this member of its source. */
  boolean keeps(ArrayBytes member) {
    for (int i = 0; i < others.size(); i++) {
      if (others.get(i).contains(member) != inOthers) {
        return false;
      }
    }
    return true;
  }

  /** Stops at the limit. */
  long count(long limit) {
    long count = 0;
    UnorderedValue.Walk walk = source.walk();
    for (Element member; count < limit && (member = walk.next()) != null; ) {
      count += keeps(member.name()) ? 1 : 0;
    }
    return count;
  }

  void addTo(SetValue result) {
    source.forEach(
        member -> {
          ArrayBytes name = member.name();
          if (keeps(name)) {
            result.add(name);
          }
        });
  }
}
