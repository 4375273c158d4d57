package io.baton.node.command.sortedset;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.command.Ranks;
import io.baton.protocol.Doubles;
import io.baton.store.bytes.Slice;
import io.baton.store.sortedset.SortedSetValue;
import java.util.function.ToLongFunction;

/** A run of a sorted set's elements, as two arguments name it. */
@FunctionalInterface
interface Interval {
  Ranks in(SortedSetValue set);

  /** What the two arguments are. */
  enum By {
    RANK,
    SCORE,
    LEX;

    /** Reads two arguments in a row. In a descending interval, the first is the high end. */
    Interval parse(Call call, int position, boolean descending) {
      if (this == RANK) {
        return ranks(call.integer(position), call.integer(position + 1), descending);
      }
      ToLongFunction<SortedSetValue> from = end(call.arg(position + (descending ? 1 : 0)), false);
      ToLongFunction<SortedSetValue> to = end(call.arg(position + (descending ? 0 : 1)), true);
      return set -> Ranks.of(from.applyAsLong(set), to.applyAsLong(set));
    }

    private static Interval ranks(long first, long last, boolean descending) {
      return set -> {
        long size = set.size();
        Ranks ranks = Ranks.between(first, last, size);
        return descending ? Ranks.of(size - ranks.to(), size - ranks.from()) : ranks;
      };
    }

    /** Gives the rank at which the interval begins, or the one after its last. */
    private ToLongFunction<SortedSetValue> end(Slice text, boolean high) {
      byte mark = text.length() == 0 ? 0 : text.array()[text.offset()];
      boolean pastEqual = high != (mark == '(');
      if (this == SCORE) {
        double score = score(text, mark == '(' ? 1 : 0);
        return set -> set.countBelow(score, pastEqual);
      }
      if (mark == '(' || mark == '[') {
        Slice member = new Slice().set(text.array(), text.offset() + 1, text.length() - 1);
        return set -> set.countBelow(member, pastEqual);
      }
      if (text.length() == 1 && (mark == '-' || mark == '+')) {
        return set -> mark == '-' ? 0 : set.size();
      }
      throw new CommandException("ERR min or max not valid string range item");
    }

    /** As in Valkey, no digits at all mean zero. */
    private static double score(Slice text, int from) {
      double score =
          from == text.length()
              ? 0
              : Doubles.parseRounding(text.array(), text.offset() + from, text.length() - from);
      if (Double.isNaN(score)) {
        throw new CommandException("ERR min or max is not a float");
      }
      return score;
    }
  }
}
