package io.baton.node.client;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.data.Changes;
import io.baton.node.data.Database;
import io.baton.node.data.Dataset;
import io.baton.node.data.Event;
import io.baton.node.data.KeyIndex;
import io.baton.node.data.KeyName;
import io.baton.protocol.SlotSet;
import io.baton.store.Entry;
import io.baton.store.Key;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.IntStream;

/** The keys that clients WATCH, and whether they have changed since. */
public final class Watches implements Changes.Observer {
  private static final int MAX_KEYS_PER_CLIENT = 1_000_000;

  private final Dataset dataset;
  private final KeyIndex<Watcher> index;
  private final Map<Connection, Watcher> watchers = new HashMap<>();

  private static final class Watcher {
    /** For each key, whether it existed when the watch began. */
    final Map<KeyName, Boolean> keys = new LinkedHashMap<>();

    long bytes;
    boolean broken;

    boolean saw(KeyName key) {
      return keys.getOrDefault(key, false);
    }
  }

  Watches(Dataset dataset) {
    this.dataset = dataset;
    this.index = new KeyIndex<>(dataset.changes(), this);
  }

  /** Watches all the keys that a command names, or none. */
  public void watch(Connection connection, Call call) {
    if (keyCount(connection) + call.count() - 1 > MAX_KEYS_PER_CLIENT) {
      throw new CommandException("ERR a client may watch at most " + MAX_KEYS_PER_CLIENT + " keys");
    }
    connection.requireRoomToRemember(
        IntStream.range(1, call.count()).mapToLong(at -> KeyIndex.bytesFor(call.key(at))).sum());
    call.forEachKey(key -> watch(connection, call.database(), key));
  }

  private void watch(Connection connection, Database database, Key key) {
    boolean exists = database.find(key) != null;
    Watcher watcher = watchers.computeIfAbsent(connection, _ -> new Watcher());
    KeyName name = new KeyName(database.index(), key);
    if (watcher.keys.putIfAbsent(name, exists) == null) {
      index.add(name, watcher);
      watcher.bytes += KeyIndex.bytesFor(key);
      connection.countRemembered(KeyIndex.bytesFor(key));
    }
  }

  /** Makes its next transaction fail, as if a key had changed. */
  public void breakFor(Connection connection) {
    watchers.computeIfAbsent(connection, _ -> new Watcher()).broken = true;
  }

  public boolean includes(Connection connection) {
    return watchers.containsKey(connection);
  }

  public void unwatch(Connection connection) {
    Forwarded forwarded = connection.forwarded();
    if (forwarded != null) {
      forwarded.unwatch();
    }
    Watcher watcher = watchers.remove(connection);
    if (watcher != null) {
      watcher.keys.keySet().forEach(key -> index.remove(key, watcher));
      connection.countRemembered(-watcher.bytes);
    }
  }

  /** A key whose time is up has changed, even if nobody has deleted it yet. */
  public boolean hasChanged(Connection connection) {
    Watcher watcher = watchers.get(connection);
    return watcher != null
        && (watcher.broken
            || watcher.keys.keySet().stream().anyMatch(key -> watcher.saw(key) && !exists(key)));
  }

  /** Whether a change has been seen already. */
  public boolean isBroken(Connection connection) {
    Watcher watcher = watchers.get(connection);
    return watcher != null && watcher.broken;
  }

  /** Says that a cluster node will not see all changes to these slots any more. */
  public void breakAll(SlotSet slots) {
    for (KeyName key : index.keysIn(0, slots)) {
      index.get(key).forEach(watcher -> watcher.broken = true);
    }
  }

  public int keyCount(Connection connection) {
    Watcher watcher = watchers.get(connection);
    return watcher == null ? 0 : watcher.keys.size();
  }

  public int keyCount() {
    return index.keyCount();
  }

  public int clientCount() {
    return watchers.size();
  }

  @Override
  public void changed(int database, Key key, Event event) {
    KeyName name = new KeyName(database, key);
    for (Watcher watcher : index.get(name)) {
      watcher.broken |= watcher.saw(name) || !event.equals(Event.EXPIRED);
    }
  }

  /**
   * After a flush an absent key is as it was. In a slot that is leaving, it may be created unseen.
   */
  @Override
  public void replaced(int database, SlotSet slots) {
    for (KeyName key : index.keysIn(database, slots)) {
      boolean changedForAll = exists(key) || dataset.holds().find(key.slot(), false) != null;
      index.get(key).forEach(watcher -> watcher.broken |= changedForAll || watcher.saw(key));
    }
  }

  private boolean exists(KeyName key) {
    Database database = dataset.databases().get(key.database());
    Entry entry = database.keyspace().find(key.key());
    return entry != null && !database.isExpired(entry);
  }
}
