package io.baton.node.command.set;

import io.baton.store.Draft;
import io.baton.store.Store;
import io.baton.store.bytes.ArrayBytes;
import io.baton.store.hash.Element;
import io.baton.store.hash.Selection;
import io.baton.store.hash.SetValue;
import io.baton.store.hash.UnorderedValue;
import java.util.Comparator;
import java.util.List;

/** Intersections and differences, which are some of the members of one of their sets. */
final class SetAlgebra {
  private SetAlgebra() {}

  /** Walks the smallest set, and stops at the limit. */
  static Selection intersection(List<SetValue> sets, long limit) {
    List<SetValue> bySize = sets.stream().sorted(Comparator.comparingLong(SetValue::size)).toList();
    List<SetValue> others = bySize.subList(1, bySize.size());
    Selection common = bySize.getFirst().newSelection();
    UnorderedValue.Walk walk = bySize.getFirst().walk();
    for (Element member; common.size() < limit && (member = walk.next()) != null; ) {
      if (allAnswer(true, others, member.name())) {
        common.add(member);
      }
    }
    return common;
  }

  /** Costs no more than the members of all the sets together, however many sets there are. */
  static Selection difference(List<SetValue> sets, Store store) {
    SetValue first = sets.getFirst();
    List<SetValue> others = sets.subList(1, sets.size());
    long othersSize = others.stream().mapToLong(SetValue::size).sum();
    if (first.size() * others.size() <= 2 * (first.size() + othersSize)) {
      return without(first, others);
    }
    try (Draft draft = new Draft(store);
        SetValue union = SetValue.edit(draft.keyspace(), draft.key())) {
      addAll(others, union);
      return without(first, List.of(union));
    }
  }

  static void addAll(List<SetValue> sets, SetValue union) {
    sets.forEach(set -> set.forEach(member -> union.add(member.name())));
  }

  private static Selection without(SetValue set, List<SetValue> others) {
    Selection rest = set.newSelection();
    set.forEach(
        member -> {
          if (allAnswer(false, others, member.name())) {
            rest.add(member);
          }
        });
    return rest;
  }

  private static boolean allAnswer(boolean contained, List<SetValue> sets, ArrayBytes member) {
    for (int i = 0; i < sets.size(); i++) {
      if (sets.get(i).contains(member) != contained) {
        return false;
      }
    }
    return true;
  }
}
