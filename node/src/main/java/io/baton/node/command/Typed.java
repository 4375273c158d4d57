package io.baton.node.command;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.store.Entry;
import io.baton.store.Key;
import io.baton.store.ValueType;
import org.jspecify.annotations.Nullable;

/** Looks up the key at an argument's position, and answers WRONGTYPE if it holds another type. */
public final class Typed {
  private Typed() {}

  /** For a read, which counts as a hit or a miss. */
  public static @Nullable Entry read(Call call, int position, ValueType type) {
    Entry entry = call.database().read(call.key(position));
    return entry == null ? null : check(entry, type);
  }

  /** For a write. Afterwards the keyspace has the key with this type, or does not have it. */
  public static @Nullable Entry findToWrite(Call call, int position, ValueType type) {
    Key key = call.key(position);
    Entry entry = call.database().find(key);
    if (entry != null) {
      return check(entry, type);
    }
    // A writable replica only hides an expired key, and the write must not build on it.
    call.database().keyspace().delete(key);
    return null;
  }

  public static Entry check(Entry entry, ValueType type) {
    if (entry.type() != type) {
      throw new CommandException(
          "WRONGTYPE Operation against a key holding the wrong kind of value");
    }
    return entry;
  }
}
