package io.baton.store.memory;

/** Memory that no keyspace reaches any more. */
@Internal
public interface Garbage {
  /** No view from before this epoch sees any part of it. */
  long birth();

  /** Frees as much as the budget allows, and returns whether that was all. */
  boolean free(Budget budget);
}
