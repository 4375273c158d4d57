package io.baton.node.data;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** For each subject, those who are interested in it, oldest first. */
public final class Audiences<S, M> {
  /**
   * About what one member's interest in one subject takes on the heap, beside the subject's bytes:
   * an entry here, and one in the member's own list.
   */
  public static final int ENTRY_BYTES = 200;

  private final Map<S, Set<M>> bySubject = new LinkedHashMap<>();

  /** A live view of those that have a member. */
  public Set<S> subjects() {
    return Collections.unmodifiableSet(bySubject.keySet());
  }

  public int subjectCount() {
    return bySubject.size();
  }

  /** Valid until the subject's audience changes. */
  public Set<M> of(S subject) {
    return bySubject.getOrDefault(subject, Set.of());
  }

  /** Returns whether the subject had no member before. */
  public boolean add(S subject, M member) {
    // Most subjects have one member, for which this is much the smallest set.
    Set<M> members = bySubject.putIfAbsent(subject, Set.of(member));
    if (members != null && !members.contains(member)) {
      if (members.size() == 1) {
        members = new LinkedHashSet<>(members);
        bySubject.put(subject, members);
      }
      members.add(member);
    }
    return members == null;
  }

  /** Returns whether that was the subject's last member. */
  public boolean remove(S subject, M member) {
    Set<M> members = of(subject);
    if (!members.contains(member)) {
      return false;
    }
    if (members.size() == 1) {
      bySubject.remove(subject);
      return true;
    }
    members.remove(member);
    if (members.size() == 1) {
      bySubject.put(subject, Set.copyOf(members));
    }
    return false;
  }
}
