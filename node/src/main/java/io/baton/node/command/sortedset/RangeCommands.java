package io.baton.node.command.sortedset;

import io.baton.node.call.Call;
import io.baton.node.call.Handlers;
import io.baton.node.command.KeyWrites;
import io.baton.node.command.Ranks;
import io.baton.node.command.sortedset.Interval.By;
import io.baton.node.command.sortedset.RangeQuery.Form;
import io.baton.node.data.Event;
import io.baton.store.sortedset.SortedSetValue;

/** Reading, counting, storing and removing runs of members. */
public final class RangeCommands {
  private RangeCommands() {}

  public static void addTo(Handlers handlers) {
    handlers
        .add("zrange", call -> read(call, Form.READ, By.RANK, false))
        .add("zrevrange", call -> read(call, Form.OLD, By.RANK, true))
        .add("zrangebyscore", call -> read(call, Form.OLD, By.SCORE, false))
        .add("zrevrangebyscore", call -> read(call, Form.OLD, By.SCORE, true))
        .add("zrangebylex", call -> read(call, Form.OLD, By.LEX, false))
        .add("zrevrangebylex", call -> read(call, Form.OLD, By.LEX, true))
        .add("zrangestore", RangeCommands::store)
        .add("zcount", call -> count(call, By.SCORE))
        .add("zlexcount", call -> count(call, By.LEX))
        .add("zremrangebyrank", call -> remove(call, By.RANK, "zremrangebyrank"))
        .add("zremrangebyscore", call -> remove(call, By.SCORE, "zremrangebyscore"))
        .add("zremrangebylex", call -> remove(call, By.LEX, "zremrangebylex"));
  }

  private static void read(Call call, Form form, By by, boolean descending) {
    RangeQuery query = RangeQuery.parse(call, 2, form, by, descending);
    SortedSetValue set = SortedSets.read(call, 1);
    ReplyShape.usual(call.reply(), query.withScores())
        .writeAll(call.reply(), set, query.in(set), query.descending());
  }

  private static void store(Call call) {
    RangeQuery query = RangeQuery.parse(call, 3, Form.STORE, By.RANK, false);
    SortedSetValue source = SortedSets.read(call, 2);
    Ranks ranks = query.in(source);
    SortedSets.store(
        call,
        call.key(1),
        "zrangestore",
        result -> source.forEach(ranks.from(), ranks.to(), false, result::put),
        call::replicate);
  }

  private static void count(Call call, By by) {
    Interval interval = by.parse(call, 2, false);
    call.reply().integer(interval.in(SortedSets.read(call, 1)).count());
  }

  /** What is replicated is the ranks that went, which are fewer if memory ran out. */
  private static void remove(Call call, By by, String event) {
    Interval interval = by.parse(call, 2, false);
    SortedSetValue set = SortedSets.edit(call, 1);
    Ranks ranks = interval.in(set);
    long sizeBefore = set.size();
    try (set) {
      set.remove(ranks.from(), ranks.to());
    } finally {
      long removed = sizeBefore - set.size();
      if (removed > 0) {
        call.replicateAs("ZREMRANGEBYRANK")
            .add(call.key(1))
            .add(ranks.from())
            .add(ranks.from() + removed - 1)
            .emit();
        KeyWrites.shrank(call, call.key(1), Event.sortedSet(event), set.size());
      }
    }
    call.reply().integer(ranks.count());
  }
}
