package io.baton.node.call;

import io.baton.node.data.Database;
import io.baton.node.data.Dataset;
import io.baton.protocol.command.CommandSpec;
import io.baton.store.Entry;
import io.baton.store.Key;
import io.baton.store.Keyspace;
import io.baton.store.memory.StoreFullException;
import java.util.ArrayList;
import java.util.List;

/**
 * Copies of what a replayed transaction has changed so far, to put back if one of its commands
 * fails. Copying a large value would cost more than the command, so that makes it incomplete.
 */
final class UndoLog {
  private static final long MAX_VALUE_BYTES = 4096;
  private static final int MAX_KEYS = 1024;

  private final List<Before> changes = new ArrayList<>();

  /** Each copy is named by its place in the list. */
  private final Keyspace copies;

  private final List<Key> names = new ArrayList<>();
  private boolean complete = true;

  private record Before(Database database, Key key, boolean existed) {}

  UndoLog(Dataset dataset) {

    this.copies = dataset.store().newKeyspace(1);
  }

  /** Whether all that has been applied can be undone. */
  boolean isComplete() {
    return complete;
  }

  /** Notes the keys of a write that is about to run. */
  void before(Call call, CommandSpec spec) {
    complete &= !spec.keys().isEmpty() && !reachesAnotherDatabase(spec);
    try {
      call.forEachKey(key -> copy(call.database(), key));
    } catch (StoreFullException e) {
      lose();
    }
  }

  /** Says that something has changed of which there is no copy. */
  void lose() {
    complete = false;
  }

  void undo() {
    for (int i = changes.size() - 1; i >= 0; i--) {
      Before before = changes.get(i);
      Keyspace keyspace = before.database.keyspace();
      if (before.existed) {
        copies.rename(name(i), keyspace, before.key);
      } else {
        keyspace.delete(before.key);
      }
    }
    clear();
  }

  void clear() {
    try {
      for (int i = 0; i < changes.size(); i++) {
        if (changes.get(i).existed) {
          copies.delete(name(i));
        }
      }
    } catch (StoreFullException e) {
      close();
    }
    changes.clear();
    complete = true;
  }

  /** Frees the copies, and the table that held them. */
  void close() {
    copies.clear();
  }

  private static boolean reachesAnotherDatabase(CommandSpec spec) {
    return spec.name().equals("move") || spec.name().equals("copy");
  }

  private void copy(Database database, Key key) {
    Entry entry = database.keyspace().find(key);
    complete &=
        changes.size() < MAX_KEYS && (entry == null || entry.memoryBytes() <= MAX_VALUE_BYTES);
    if (complete) {
      if (entry != null) {
        database.keyspace().copy(key, copies, name(changes.size()));
      }
      changes.add(new Before(database, Key.of(key.toArray(), key.slot()), entry != null));
    }
  }

  private Key name(int index) {
    while (names.size() <= index) {
      names.add(Key.of(new byte[] {(byte) (names.size() >> 8), (byte) names.size()}, 0));
    }
    return names.get(index);
  }
}
