package io.baton.store.memory;

/** Makes allocations fail, for a simulation. It is asked about each one. */
public interface Faults {
  /** A write that has reserved its memory is not asked this. */
  boolean limitIsReached();

  boolean systemRefuses();
}
