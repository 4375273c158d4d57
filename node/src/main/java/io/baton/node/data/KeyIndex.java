package io.baton.node.data;

import io.baton.protocol.SlotSet;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;

/** Who is interested in which key, oldest first. Its observer is subscribed while anyone is. */
public final class KeyIndex<T> {
  private final Changes changes;
  private final Changes.Observer observer;
  private final Map<KeyName, SequencedSet<T>> byKey = new LinkedHashMap<>();

  public KeyIndex(Changes changes, Changes.Observer observer) {
    this.changes = changes;
    this.observer = observer;
  }

  public int keyCount() {
    return byKey.size();
  }

  public void add(KeyName key, T member) {
    if (byKey.isEmpty()) {
      changes.subscribe(observer);
    }
    byKey.computeIfAbsent(key, _ -> new LinkedHashSet<>()).add(member);
  }

  public void remove(KeyName key, T member) {
    SequencedSet<T> members = byKey.get(key);
    if (members != null && members.remove(member) && members.isEmpty()) {
      byKey.remove(key);
      if (byKey.isEmpty()) {
        changes.unsubscribe(observer);
      }
    }
  }

  /** A live view. */
  public SequencedSet<T> get(KeyName key) {
    SequencedSet<T> members = byKey.get(key);
    return members == null ? Collections.emptyNavigableSet() : members;
  }

  public List<KeyName> keysIn(int database, SlotSet slots) {
    return byKey.keySet().stream()
        .filter(key -> key.database() == database && slots.contains(key.slot()))
        .toList();
  }
}
