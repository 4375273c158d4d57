package io.baton.node.command.list;

import static io.baton.store.ValueType.LIST;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.command.KeyWrites;
import io.baton.node.command.Ranks;
import io.baton.node.command.Typed;
import io.baton.node.data.Event;
import io.baton.store.list.ListValue;

/** Adding to a list, and using it by index. */
public final class ListCommands {
  private static final Event SET = Event.list("lset");
  private static final Event TRIMMED = Event.list("ltrim");

  private ListCommands() {}

  public static void addTo(Handlers handlers) {
    handlers
        .add("lpush", call -> push(call, End.LEFT))
        .add("rpush", call -> push(call, End.RIGHT))
        .add("lpushx", call -> pushIfPresent(call, End.LEFT))
        .add("rpushx", call -> pushIfPresent(call, End.RIGHT))
        .add("llen", ListCommands::length)
        .add("lindex", ListCommands::get)
        .add("lrange", ListCommands::range)
        .add("lset", ListCommands::set)
        .add("ltrim", ListCommands::trim);
  }

  private static void push(Call call, End end) {
    int position = 2;
    long size;
    try (ListValue list = Lists.edit(call, 1)) {
      for (; position < call.count(); position++) {
        end.push(list, call.value(position));
      }
      size = list.size();
    } finally {
      if (position > 2) {
        call.replicateUpTo(position);
        call.changed(call.key(1), end.pushed());
      }
    }
    call.reply().integer(size);
  }

  private static void pushIfPresent(Call call, End end) {
    if (Typed.findToWrite(call, 1, LIST) == null) {
      call.reply().integer(0);
    } else {
      push(call, end);
    }
  }

  private static void length(Call call) {
    ListValue list = Lists.read(call, 1);
    call.reply().integer(list == null ? 0 : list.size());
  }

  private static void get(Call call) {
    ListValue list = Lists.read(call, 1);
    long index = list == null ? -1 : indexIn(list, call.integer(2));
    call.reply().bulkOrNil(list == null || index < 0 ? null : list.get(index));
  }

  private static void range(Call call) {
    long first = call.integer(2);
    long last = call.integer(3);
    ListValue list = Lists.read(call, 1);
    if (list == null) {
      call.reply().array(0);
      return;
    }
    Ranks ranks = Ranks.between(first, last, list.size());
    call.reply().array(ranks.count());
    for (long index = ranks.from(); index < ranks.to(); index++) {
      call.reply().bulk(list.get(index));
    }
  }

  private static void set(Call call) {
    try (ListValue list = Lists.edit(call, 1)) {
      if (list.size() == 0) {
        throw new CommandException("ERR no such key");
      }
      long index = indexIn(list, call.integer(2));
      if (index < 0) {
        throw new CommandException("ERR index out of range");
      }
      list.set(index, call.value(3));
    }
    call.replicate();
    call.changed(call.key(1), SET);
    call.reply().ok();
  }

  private static void trim(Call call) {
    long first = call.integer(2);
    long last = call.integer(3);
    if (Typed.findToWrite(call, 1, LIST) != null) {
      Ranks kept;
      try (ListValue list = Lists.editFound(call, 1)) {
        kept = Ranks.between(first, last, list.size());
        list.keep(kept.from(), kept.to());
      }
      call.replicate();
      KeyWrites.shrank(call, call.key(1), TRIMMED, kept.count());
    }
    call.reply().ok();
  }

  /** Negative if the list has no such element. */
  private static long indexIn(ListValue list, long index) {
    if (index < 0) {
      return list.size() + index;
    }
    return index < list.size() ? index : -1;
  }
}
