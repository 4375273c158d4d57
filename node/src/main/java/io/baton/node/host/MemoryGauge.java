package io.baton.node.host;

/** How much memory the process may take, and takes. Cheap enough to ask many times a second. */
public interface MemoryGauge {
  /** The memory of the container, or else of the machine. */
  long limitBytes();

  /** Zero if the system does not say. */
  long residentBytes();

  long heapLimitBytes();

  /** Garbage included. */
  long heapUsedBytes();

  /**
   * Gives garbage back to the system, and returns whether it did: not if that would be thrashing.
   */
  boolean collectGarbage();

  /** A gauge that measures nothing, so that a node sees only what it counts itself. */
  record Fixed(long limitBytes, long heapLimitBytes) implements MemoryGauge {
    @Override
    public long residentBytes() {
      return 0;
    }

    @Override
    public long heapUsedBytes() {
      return 0;
    }

    @Override
    public boolean collectGarbage() {
      return false;
    }
  }
}
