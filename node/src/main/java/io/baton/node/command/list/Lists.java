package io.baton.node.command.list;

import static io.baton.store.ValueType.LIST;

import io.baton.node.call.Call;
import io.baton.node.command.Typed;
import io.baton.store.Entry;
import io.baton.store.list.ListValue;
import org.jspecify.annotations.Nullable;

/** Takes the key at an argument's position as a list. */
final class Lists {
  private Lists() {}

  static @Nullable ListValue read(Call call, int position) {
    Entry entry = Typed.read(call, position, LIST);
    return entry == null ? null : ListValue.of(entry);
  }

  /** An absent key is an empty list. */
  static ListValue edit(Call call, int position) {
    Typed.findToWrite(call, position, LIST);
    return editFound(call, position);
  }

  /** For a key that {@link Typed#findToWrite} has looked up already. */
  static ListValue editFound(Call call, int position) {
    call.reserveMemory();
    return ListValue.edit(call.database().keyspace(), call.key(position));
  }
}
