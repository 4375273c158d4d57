package io.baton.store.memory;

/** Blocks that can be moved out of sparse slabs, a few at a time, while no view is open. */
@FunctionalInterface
@Internal
public interface Movable {
  /** Deals with some blocks, and returns the position to go on from. It starts and ends at 0. */
  long compact(long position, Budget budget);
}
