package io.baton.node.command.list;

import static io.baton.store.ValueType.LIST;
import static java.util.Objects.requireNonNull;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.call.Replies;
import io.baton.node.call.Wait;
import io.baton.node.command.KeyWrites;
import io.baton.node.command.MultiPop;
import io.baton.node.command.Typed;
import io.baton.node.data.Propagation;
import io.baton.store.Entry;
import io.baton.store.bytes.Bytes;
import io.baton.store.list.ListValue;
import io.baton.store.memory.StoreFullException;
import io.baton.store.shared.Kept;
import java.util.function.LongConsumer;

/** Taking elements from the ends of lists, at once or when there are some. */
public final class ListPopCommands {
  private ListPopCommands() {}

  public static void addTo(Handlers handlers) {
    handlers
        .add("lpop", call -> pop(call, End.LEFT))
        .add("rpop", call -> pop(call, End.RIGHT))
        .add("blpop", call -> popOrWait(call, End.LEFT))
        .add("brpop", call -> popOrWait(call, End.RIGHT))
        .add("lmpop", ListPopCommands::popMany)
        .add("blmpop", ListPopCommands::popManyOrWait)
        .add("lmove", call -> move(call, End.at(call, 3), End.at(call, 4)))
        .add("rpoplpush", call -> move(call, End.RIGHT, End.LEFT))
        .add("blmove", call -> moveOrWait(call, End.at(call, 3), End.at(call, 4)))
        .add("brpoplpush", call -> moveOrWait(call, End.RIGHT, End.LEFT));
  }

  private static void pop(Call call, End end) {
    if (call.count() > 3) {
      throw CommandException.wrongArity(end.popped().name());
    }
    boolean counted = call.count() == 3;
    long count = counted ? call.nonNegativeInteger(2) : 1;
    Replies reply = call.reply();
    if (Typed.findToWrite(call, 1, LIST) == null) {
      if (counted) {
        reply.nilArray();
      } else {
        reply.nil();
      }
    } else if (count == 0) {
      reply.array(0);
    } else {
      take(call, 1, end, count, counted ? reply::array : _ -> {});
    }
  }

  private static void popOrWait(Call call, End end) {
    long timeout = Wait.seconds(call, call.count() - 1);
    int keyCount = call.count() - 2;
    int position = MultiPop.firstPresent(call, 1, keyCount, LIST);
    if (position == 0) {
      call.block(Wait.forKeys(LIST, 1, keyCount, timeout));
    } else {
      take(call, position, end, 1, _ -> beginWithKey(call, position));
    }
  }

  private static void popMany(Call call) {
    if (!tryPopMany(call, MultiPop.parse(call, 1, "LEFT", "RIGHT"))) {
      call.reply().nilArray();
    }
  }

  private static void popManyOrWait(Call call) {
    MultiPop pop = MultiPop.parse(call, 2, "LEFT", "RIGHT");
    long timeout = Wait.seconds(call, 1);
    if (!tryPopMany(call, pop)) {
      call.block(Wait.forKeys(LIST, pop.firstKey(), pop.keyCount(), timeout));
    }
  }

  private static boolean tryPopMany(Call call, MultiPop pop) {
    int position = MultiPop.firstPresent(call, pop.firstKey(), pop.keyCount(), LIST);
    if (position != 0) {
      LongConsumer header =
          taken -> {
            beginWithKey(call, position);
            call.reply().array(taken);
          };
      take(call, position, pop.secondEnd() ? End.RIGHT : End.LEFT, pop.count(), header);
    }
    return position != 0;
  }

  private static void beginWithKey(Call call, int position) {
    call.reply().array(2);
    call.reply().bulk(call.key(position));
  }

  /** Replies with elements of a list that exists, after a header that is told their number. */
  private static void take(Call call, int position, End end, long wanted, LongConsumer header) {
    long count;
    long left;
    try (ListValue list = Lists.editFound(call, position)) {
      count = Math.min(wanted, list.size());
      list.pop(count, end == End.RIGHT, () -> header.accept(count), call.reply()::bulk);
      left = list.size();
    }
    Propagation.Builder effect = call.replicateAs(end.popped().name()).add(call.key(position));
    (count == 1 ? effect : effect.add(count)).emit();
    KeyWrites.shrank(call, call.key(position), end.popped(), left);
  }

  private static void move(Call call, End from, End to) {
    if (!tryMove(call, from, to)) {
      call.reply().nil();
    }
  }

  private static void moveOrWait(Call call, End from, End to) {
    long timeout = Wait.seconds(call, call.count() - 1);
    if (!call.mayBlock()) {
      move(call, from, to);
    } else if (!tryMove(call, from, to)) {
      call.block(Wait.forKeys(LIST, 1, 1, timeout));
    }
  }

  private static boolean tryMove(Call call, End from, End to) {
    Entry entry = Typed.findToWrite(call, 1, LIST);
    if (entry == null) {
      return false;
    }
    ListValue peeked = ListValue.of(entry);
    try (Kept element = Kept.of(peeked.get(from.index(peeked, 0)))) {
      move(call, from, to, requireNonNull(element.value()));
    }
    return true;
  }

  /** It pushes before it pops, so that running out of memory cannot lose the element. */
  private static void move(Call call, End from, End to, Bytes element) {
    try (ListValue destination = Lists.edit(call, 2)) {
      to.push(destination, element);
    }
    call.changed(call.key(2), to.pushed());
    long left;
    try (ListValue source = Lists.editFound(call, 1)) {
      long index = from.index(source, 0);
      source.remove(index, index + 1);
      left = source.size();
    } catch (StoreFullException e) {
      call.replicateAs(to.pushed().name()).add(call.key(2)).add(element).emit();
      throw e;
    }
    call.replicateAs("LMOVE")
        .add(call.key(1))
        .add(call.key(2))
        .add(from.name())
        .add(to.name())
        .emit();
    KeyWrites.shrank(call, call.key(1), from.popped(), left);
    call.reply().bulk(element);
  }
}
