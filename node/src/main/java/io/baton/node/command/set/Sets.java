package io.baton.node.command.set;

import static io.baton.store.ValueType.SET;

import io.baton.node.call.Call;
import io.baton.node.call.Replies;
import io.baton.node.command.Typed;
import io.baton.store.hash.SetValue;
import java.util.List;

/** Takes the key at an argument's position as a set. An absent key is an empty one. */
final class Sets {
  private Sets() {}

  static SetValue read(Call call, int position) {
    return SetValue.of(call.database().keyspace().store(), Typed.read(call, position, SET));
  }

  static SetValue edit(Call call, int position) {
    Typed.findToWrite(call, position, SET);
    call.reserveMemory();
    return SetValue.edit(call.database().keyspace(), call.key(position));
  }

  static void writeAll(Replies reply, SetValue set) {
    reply.set(set.size());
    set.forEach(member -> reply.bulk(member.name()));
  }

  static void addAll(List<SetValue> sets, SetValue union) {
    sets.forEach(set -> set.forEach(member -> union.add(member.name())));
  }
}
