package io.baton.node.command.generic;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.command.KeyWrites;
import io.baton.node.command.Options;
import io.baton.node.data.Database;
import io.baton.node.data.Event;
import io.baton.node.data.Propagation;
import io.baton.store.Entry;
import io.baton.store.Key;
import io.baton.store.Keyspace;
import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finding, removing, renaming and copying keys. */
public final class KeyCommands {
  private KeyCommands() {}

  public static void addTo(Handlers handlers) {
    handlers
        .add("del", KeyCommands::delete)
        .add("unlink", KeyCommands::delete)
        .add("exists", call -> countExisting(call, call.database()::peek))
        .add("touch", call -> countExisting(call, call.database()::read))
        .add("type", KeyCommands::type)
        .add("rename", KeyCommands::rename)
        .add("renamenx", KeyCommands::renameIfFree)
        .add("copy", KeyCommands::copy)
        .add("move", KeyCommands::move);
  }

  private static void delete(Call call) {
    call.reply().integer(KeyWrites.deleteAll(call, 1, call.count(), 1));
  }

  private static void countExisting(Call call, Function<Key, @Nullable Entry> lookUp) {
    int found = 0;
    for (int i = 1; i < call.count(); i++) {
      if (lookUp.apply(call.key(i)) != null) {
        found++;
      }
    }
    call.reply().integer(found);
  }

  private static void type(Call call) {
    Entry entry = call.database().peek(call.key(1));
    call.reply().status(entry == null ? "none" : entry.type().label());
  }

  private static void rename(Call call) {
    requireSource(call);
    renameOver(call);
    call.reply().ok();
  }

  private static void renameIfFree(Call call) {
    requireSource(call);
    boolean free = call.database().find(call.key(2)) == null;
    if (free) {
      renameOver(call);
    }
    call.reply().integer(free ? 1 : 0);
  }

  private static void requireSource(Call call) {
    if (call.database().find(call.key(1)) == null) {
      throw new CommandException("ERR no such key");
    }
  }

  private static void renameOver(Call call) {
    Keyspace keyspace = call.database().keyspace();
    keyspace.rename(call.key(1), keyspace, call.key(2));
    call.replicateAs("RENAME").add(call.key(1)).add(call.key(2)).emit();
    if (!Arrays.equals(call.key(1).toArray(), call.key(2).toArray())) {
      call.changed(call.key(1), Event.generic("rename_from"));
      call.changed(call.key(2), Event.generic("rename_to"));
    }
  }

  private static void copy(Call call) {
    Database source = call.database();
    Database target = source;
    boolean replace = false;
    Options options = new Options(call, 3);
    while (options.hasNext()) {
      if (options.take("REPLACE")) {
        replace = true;
      } else if (options.take("DB")) {
        target = otherDatabase(call, options.next());
      } else {
        throw CommandException.syntax();
      }
    }
    Key from = call.key(1);
    Key to = call.key(2);
    if (target.equals(source) && Arrays.equals(from.toArray(), to.toArray())) {
      throw sameObject();
    }
    boolean possible = source.read(from) != null && (replace || target.find(to) == null);
    if (possible) {
      source.keyspace().copy(from, target.keyspace(), to);
      Propagation.Builder effect = call.replicateAs("COPY").add(from).add(to).add("REPLACE");
      if (!target.equals(source)) {
        effect.add("DB").add(target.index());
      }
      effect.emit();
      target.changed(to, Event.generic("copy_to"));
    }
    call.reply().integer(possible ? 1 : 0);
  }

  private static void move(Call call) {
    Database source = call.database();
    Database target = otherDatabase(call, 2);
    if (target.equals(source)) {
      throw sameObject();
    }
    Key key = call.key(1);
    boolean possible = source.find(key) != null && target.find(key) == null;
    if (possible) {
      source.keyspace().rename(key, target.keyspace(), key);
      call.replicate();
      source.changed(key, Event.generic("move_from"));
      target.changed(key, Event.generic("move_to"));
    }
    call.reply().integer(possible ? 1 : 0);
  }

  private static Database otherDatabase(Call call, int position) {
    Database other = call.database(position);
    if (!other.sharesSlotsWith(call.database())) {
      throw new CommandException(
          "ERR A key cannot enter or leave a whole database, which may be on another shard");
    }
    return other;
  }

  private static CommandException sameObject() {
    return new CommandException("ERR source and destination objects are the same");
  }
}
