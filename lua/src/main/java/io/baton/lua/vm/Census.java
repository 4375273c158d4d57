package io.baton.lua.vm;

import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Adds up the memory that can be reached from some roots. */
public final class Census {
  /** Shorter strings are counted wherever they occur, which is cheaper than remembering them. */
  private static final int SHARED_STRING_BYTES = 64;

  /** Whether dead stack slots are cleared. In the middle of a step they may still be needed. */
  final boolean tidies;

  private final int number;
  private final Deque<Reference> waiting = new ArrayDeque<>();
  private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
  private long bytes;

  Census(int number, boolean tidies) {
    this.tidies = tidies;
    this.number = number;
  }

  public void add(long size) {
    bytes += size;
  }

  public void reach(@Nullable Value value) {
    if (value instanceof Reference reference && reference.countedIn != number) {
      reference.countedIn = number;
      waiting.push(reference);
    } else if (value instanceof Str string
        && (string.length() < SHARED_STRING_BYTES || isNew(string))) {
      bytes += Str.OVERHEAD_BYTES + string.length();
    }
  }

  void reach(Value[] values, int count) {
    for (int i = 0; i < count; i++) {
      reach(values[i]);
    }
  }

  boolean isNew(Object shared) {
    return seen.add(shared);
  }

  long total() {
    while (!waiting.isEmpty()) {
      waiting.pop().trace(this);
    }
    return bytes;
  }
}
