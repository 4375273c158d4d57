package io.baton.store.scratch;

import io.baton.store.Store;

/**
 * Limits what one job may take from the store, and keeps jobs from making garbage faster than it is
 * freed: whoever has taken memory frees as much garbage, if there is any.
 */
public final class Allowance {
  /** Garbage is freed in steps, so a little of it is not worth one. */
  private static final long TOLERATED_BYTES = 1 << 20;

  private final Store store;
  private long usedBefore;
  private long takenBytes;

  public Allowance(Store store) {
    this.store = store;
  }

  /**
   * Until {@link #end}, the store throws {@code StoreFullException} past so many more bytes, and
   * those of the empty slabs that it has yet to return.
   */
  public void begin(long bytes) {
    usedBefore = store.usedBytes();
    long held = store.hasGarbage() ? store.reservedBytes() : usedBefore;
    store.allocator().limitTo(held + Math.min(bytes, Long.MAX_VALUE - held));
  }

  /** No value may be open. */
  public void end() {
    store.allocator().limitTo(Long.MAX_VALUE);
    takenBytes += Math.max(store.usedBytes() - usedBefore, 0);
    if (takenBytes > TOLERATED_BYTES) {
      reclaimDownTo(store.usedBytes() - takenBytes);
      takenBytes = 0;
    }
    usedBefore = store.usedBytes();
  }

  /** Stops when only empty slabs are left, since returning those is no job's duty. */
  private void reclaimDownTo(long goalBytes) {
    long before = Long.MAX_VALUE;
    while (store.hasGarbage() && store.usedBytes() > goalBytes && store.usedBytes() < before) {
      before = store.usedBytes();
      store.reclaim();
    }
  }
}
