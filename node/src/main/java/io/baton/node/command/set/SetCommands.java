package io.baton.node.command.set;

import static io.baton.store.ValueType.SET;

import io.baton.node.call.Call;
import io.baton.node.call.Handlers;
import io.baton.node.command.ScanCursors;
import io.baton.node.command.Typed;
import io.baton.node.command.element.ElementReplies;
import io.baton.node.command.element.ElementWrites;
import io.baton.node.data.Event;
import io.baton.store.bytes.Slice;
import io.baton.store.hash.SetValue;
import io.baton.store.memory.StoreFullException;
import java.util.Arrays;

/** Adding, removing and finding members. */
public final class SetCommands {
  private static final Event ADDED = Event.set("sadd");
  private static final Event REMOVED = Event.set("srem");

  private SetCommands() {}

  public static void addTo(Handlers handlers) {
    handlers
        .add("sadd", SetCommands::add)
        .add("srem", SetCommands::remove)
        .add("smove", SetCommands::move)
        .add("scard", call -> call.reply().integer(Sets.read(call, 1).size()))
        .add("sismember", call -> writeIsMember(call, Sets.read(call, 1), 2))
        .add("smismember", SetCommands::areMembers)
        .add("smembers", call -> Sets.writeAll(call.reply(), Sets.read(call, 1)))
        .add("sscan", SetCommands::scan);
  }

  private static void add(Call call) {
    SetValue set = Sets.edit(call, 1);
    call.reply().integer(ElementWrites.editEach(call, set, 1, ADDED, at -> set.add(call.arg(at))));
  }

  private static void remove(Call call) {
    SetValue set = Sets.edit(call, 1);
    int removed = ElementWrites.editEach(call, set, 1, REMOVED, at -> set.remove(call.arg(at)));
    call.reply().integer(removed);
  }

  private static void move(Call call) {
    SetValue source = Sets.edit(call, 1);
    if (source.size() > 0) {
      Typed.findToWrite(call, 2, SET);
    }
    boolean found = source.contains(call.arg(3));
    if (found && !Arrays.equals(call.key(1).toArray(), call.key(2).toArray())) {
      transfer(call, source, call.arg(3));
    }
    call.reply().integer(found ? 1 : 0);
  }

  /** Adds first: if memory runs out, the member is in both sets and not in neither. */
  private static void transfer(Call call, SetValue source, Slice member) {
    boolean added;
    try (SetValue target = Sets.edit(call, 2)) {
      added = target.add(member);
    }
    try {
      try (source) {
        source.remove(member);
      }
      call.replicate();
      ElementWrites.changed(call, call.key(1), source, REMOVED);
    } catch (StoreFullException e) {
      call.replicateAs("SADD").add(call.key(2)).add(member).emit();
      throw e;
    } finally {
      if (added) {
        call.changed(call.key(2), ADDED);
      }
    }
  }

  private static void areMembers(Call call) {
    SetValue set = Sets.read(call, 1);
    call.reply().array(call.count() - 2L);
    for (int at = 2; at < call.count(); at++) {
      writeIsMember(call, set, at);
    }
  }

  private static void writeIsMember(Call call, SetValue set, int position) {
    call.reply().integer(set.contains(call.arg(position)) ? 1 : 0);
  }

  private static void scan(Call call) {
    ElementReplies.scan(call, ScanCursors.read(call, 2), Sets.read(call, 1), SET);
  }
}
