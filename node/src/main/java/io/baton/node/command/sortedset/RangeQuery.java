package io.baton.node.command.sortedset;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.command.Options;
import io.baton.node.command.Ranks;
import io.baton.node.command.sortedset.Interval.By;
import io.baton.store.sortedset.SortedSetValue;

/**
 * The arguments of ZRANGE and its relatives.
 *
 * @param offset how many elements to pass over; if negative, all
 * @param count how many to take at most; if negative, all
 */
record RangeQuery(
    Interval interval, boolean descending, boolean withScores, long offset, long count) {
  /** The forms of the command, which differ in the options that they take. */
  enum Form {
    /** The command's name has settled the kind of range and its direction. */
    OLD,
    READ,
    STORE
  }

  /** Reads from the two ends on. The kind and direction hold unless an option says otherwise. */
  static RangeQuery parse(Call call, int position, Form form, By kind, boolean reversed) {
    By by = kind;
    boolean descending = reversed;
    boolean withScores = false;
    long offset = 0;
    long count = -1;
    Options options = new Options(call, position + 2);
    while (options.hasNext()) {
      if (form != Form.STORE && options.take("WITHSCORES")) {
        withScores = true;
      } else if (options.take("LIMIT", 2)) {
        offset = options.nextInteger();
        count = options.nextInteger();
      } else if (form != Form.OLD && !descending && options.take("REV")) {
        descending = true;
      } else if (form != Form.OLD && by == By.RANK && options.take("BYSCORE")) {
        by = By.SCORE;
      } else if (form != Form.OLD && by == By.RANK && options.take("BYLEX")) {
        by = By.LEX;
      } else {
        throw CommandException.syntax();
      }
    }
    if (by == By.RANK && count != -1) {
      throw new CommandException(
          "ERR syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX");
    }
    if (by == By.LEX && withScores) {
      throw new CommandException(
          "ERR syntax error, WITHSCORES not supported in combination with BYLEX");
    }
    return new RangeQuery(
        by.parse(call, position, descending),
        descending,
        withScores,
        by == By.RANK ? 0 : offset,
        count);
  }

  Ranks in(SortedSetValue set) {
    Ranks all = interval.in(set);
    if (offset < 0 || offset >= all.count()) {
      return Ranks.NONE;
    }
    long taken = Math.min(all.count() - offset, count < 0 ? Long.MAX_VALUE : count);
    long from = descending ? all.to() - offset - taken : all.from() + offset;
    return Ranks.of(from, from + taken);
  }
}
