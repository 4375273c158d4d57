package io.baton.node.command.sortedset;

import static io.baton.store.ValueType.SORTED_SET;
import static io.baton.store.sortedset.SortedSetValue.NO_SCORE;

import io.baton.node.call.Call;
import io.baton.node.command.Typed;
import io.baton.store.Entry;
import io.baton.store.ValueType;
import io.baton.store.bytes.ArrayBytes;
import io.baton.store.hash.SetValue;
import io.baton.store.sortedset.SortedSetValue;
import java.util.function.ObjDoubleConsumer;

/** An input of ZUNION and its relatives: a sorted set, or a set whose members all score 1. */
sealed interface Source {
  static Source read(Call call, int position) {
    Entry entry = call.database().read(call.key(position));
    if (entry != null && entry.type() == ValueType.SET) {
      return new Plain(SetValue.of(entry));
    }
    return new Sorted(
        SortedSetValue.of(
            call.database().keyspace().store(),
            entry == null ? null : Typed.check(entry, SORTED_SET)));
  }

  long size();

  /** The score, or {@link SortedSetValue#NO_SCORE}. */
  double scoreOf(ArrayBytes member);

  /** Visits about {@code count} members from a cursor on, and returns the next cursor or 0. */
  long scan(long cursor, long count, ObjDoubleConsumer<ArrayBytes> visitor);

  default void forEach(ObjDoubleConsumer<ArrayBytes> visitor) {
    scan(0, Long.MAX_VALUE, visitor);
  }

  record Sorted(SortedSetValue set) implements Source {
    @Override
    public long size() {
      return set.size();
    }

    @Override
    public double scoreOf(ArrayBytes member) {
      return set.scoreOf(member);
    }

    @Override
    public long scan(long cursor, long count, ObjDoubleConsumer<ArrayBytes> visitor) {
      return set.scan(cursor, count, visitor);
    }

    /** In order, because a result that is filled in order is filled fastest. */
    @Override
    public void forEach(ObjDoubleConsumer<ArrayBytes> visitor) {
      set.forEach(0, set.size(), false, visitor);
    }
  }

  record Plain(SetValue set) implements Source {
    @Override
    public long size() {
      return set.size();
    }

    @Override
    public double scoreOf(ArrayBytes member) {
      return set.contains(member) ? 1 : NO_SCORE;
    }

    @Override
    public long scan(long cursor, long count, ObjDoubleConsumer<ArrayBytes> visitor) {
      return set.scan(cursor, count, member -> visitor.accept(member.name(), 1));
    }
  }
}
