package io.baton.node.command.sortedset;

import static io.baton.store.ValueType.SORTED_SET;

import io.baton.node.call.Call;
import io.baton.node.call.Handlers;
import io.baton.node.call.Replies;
import io.baton.node.call.Wait;
import io.baton.node.command.KeyWrites;
import io.baton.node.command.MultiPop;
import io.baton.node.command.Options;
import io.baton.node.command.Typed;
import io.baton.node.data.Event;
import io.baton.node.data.Propagation;
import io.baton.store.bytes.ArrayBytes;
import io.baton.store.memory.StoreFullException;
import io.baton.store.sortedset.SortedSetValue;
import java.util.function.LongConsumer;

/** Taking the members with the lowest or highest scores, at once or when there are some. */
public final class ScorePopCommands {
  private static final Event POPPED_MIN = Event.sortedSet("zpopmin");
  private static final Event POPPED_MAX = Event.sortedSet("zpopmax");

  private ScorePopCommands() {}

  public static void addTo(Handlers handlers) {
    handlers
        .add("zpopmin", call -> pop(call, false))
        .add("zpopmax", call -> pop(call, true))
        .add("bzpopmin", call -> popOrWait(call, false))
        .add("bzpopmax", call -> popOrWait(call, true))
        .add("zmpop", ScorePopCommands::popMany)
        .add("bzmpop", ScorePopCommands::popManyOrWait);
  }

  private static void pop(Call call, boolean highest) {
    new Options(call, 3).end();
    boolean counted = call.count() == 3;
    long count = counted ? call.nonNegativeInteger(2) : 1;
    Replies reply = call.reply();
    if (Typed.findToWrite(call, 1, SORTED_SET) == null || count == 0) {
      reply.array(0);
    } else {
      ReplyShape layout = counted ? ReplyShape.usual(reply, true) : ReplyShape.FLAT;
      take(call, 1, highest, count, layout, taken -> reply.array(layout.length(taken)));
    }
  }

  private static void popOrWait(Call call, boolean highest) {
    long timeout = Wait.seconds(call, call.count() - 1);
    int keyCount = call.count() - 2;
    int position = MultiPop.firstPresent(call, 1, keyCount, SORTED_SET);
    if (position == 0) {
      call.block(Wait.forKeys(SORTED_SET, 1, keyCount, timeout));
    } else {
      take(call, position, highest, 1, ReplyShape.FLAT, _ -> beginWithKey(call, position, 3));
    }
  }

  private static void popMany(Call call) {
    if (!tryPopMany(call, MultiPop.parse(call, 1, "MIN", "MAX"))) {
      call.reply().nilArray();
    }
  }

  private static void popManyOrWait(Call call) {
    MultiPop pop = MultiPop.parse(call, 2, "MIN", "MAX");
    long timeout = Wait.seconds(call, 1);
    if (!tryPopMany(call, pop)) {
      call.block(Wait.forKeys(SORTED_SET, pop.firstKey(), pop.keyCount(), timeout));
    }
  }

  private static boolean tryPopMany(Call call, MultiPop pop) {
    int position = MultiPop.firstPresent(call, pop.firstKey(), pop.keyCount(), SORTED_SET);
    if (position == 0) {
      return false;
    }
    take(
        call,
        position,
        pop.secondEnd(),
        pop.count(),
        ReplyShape.PAIRS,
        taken -> {
          beginWithKey(call, position, 2);
          call.reply().array(taken);
        });
    return true;
  }

  private static void beginWithKey(Call call, int position, int length) {
    call.reply().array(length);
    call.reply().bulk(call.key(position));
  }

  /**
   * Replies with members of a set that exists, after a header that is told their number. If memory
   * runs out after the first, errors stand in for the rest, which stay in the set.
   */
  private static void take(
      Call call,
      int position,
      boolean highest,
      long wanted,
      ReplyShape layout,
      LongConsumer header) {
    SortedSetValue set = SortedSets.editFound(call, position);
    long count = Math.min(wanted, set.size());
    long taken = 0;
    try (set) {
      for (; taken < count; taken++) {
        long rank = highest ? set.size() - 1 : 0;
        ArrayBytes member = set.memberAt(rank);
        double score = set.scoreAt(rank);
        set.remove(rank, rank + 1);
        if (taken == 0) {
          header.accept(count);
        }
        layout.write(call.reply(), member, score);
      }
    } catch (StoreFullException e) {
      if (taken == 0) {
        throw e;
      }
      for (long owed = layout.length(count - taken); owed > 0; owed--) {
        call.reply().outOfMemory(e);
      }
    }
    Propagation.Builder effect =
        call.replicateAs(highest ? "ZPOPMAX" : "ZPOPMIN").add(call.key(position));
    (taken == 1 ? effect : effect.add(taken)).emit();
    KeyWrites.shrank(call, call.key(position), highest ? POPPED_MAX : POPPED_MIN, set.size());
  }
}
