package io.baton.node.command.list;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.data.Event;
import io.baton.store.bytes.Bytes;
import io.baton.store.list.ListValue;

/** The head or the tail of a list. An event has the name of the command that causes it. */
@SuppressWarnings("ImmutableEnumChecker") // An event is a record of an enum and a string.
enum End {
  LEFT("lpush", "lpop"),
  RIGHT("rpush", "rpop");

  private final Event pushed;
  private final Event popped;

  End(String push, String pop) {
    pushed = Event.list(push);
    popped = Event.list(pop);
  }

  static End at(Call call, int position) {
    if (call.is(position, "LEFT")) {
      return LEFT;
    }
    if (call.is(position, "RIGHT")) {
      return RIGHT;
    }
    throw CommandException.syntax();
  }

  Event pushed() {
    return pushed;
  }

  Event popped() {
    return popped;
  }

  /** The index of the element that lies so far from this end. */
  long index(ListValue list, long distance) {
    return this == LEFT ? distance : list.size() - 1 - distance;
  }

  void push(ListValue list, Bytes element) {
    list.insert(this == LEFT ? 0 : list.size(), element);
  }
}
