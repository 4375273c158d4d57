package io.baton.node.data;

import io.baton.protocol.SlotSet;
import io.baton.store.Key;
import java.util.List;
import java.util.Set;

/** Who is interested in which key, oldest first. Its observer is subscribed while anyone is. */
public final class KeyIndex<T> {
  private final Changes changes;
  private final Changes.Observer observer;
  private final Audiences<KeyName, T> audiences = new Audiences<>();

  public KeyIndex(Changes changes, Changes.Observer observer) {
    this.changes = changes;
    this.observer = observer;
  }

  /** What it takes to keep one member's interest in a key. */
  public static long bytesFor(Key key) {
    return Audiences.ENTRY_BYTES + (long) key.length();
  }

  public int keyCount() {
    return audiences.subjectCount();
  }

  public void add(KeyName key, T member) {
    if (audiences.add(key, member) && keyCount() == 1) {
      changes.subscribe(observer);
    }
  }

  public void remove(KeyName key, T member) {
    if (audiences.remove(key, member) && keyCount() == 0) {
      changes.unsubscribe(observer);
    }
  }

  /** Valid until the key's members change. */
  public Set<T> get(KeyName key) {
    return audiences.of(key);
  }

  public List<KeyName> keysIn(int database, SlotSet slots) {
    return audiences.subjects().stream()
        .filter(key -> key.database() == database && slots.contains(key.slot()))
        .toList();
  }
}
