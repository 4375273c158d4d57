package io.baton.store;

/** One instant in a store's history, and the memory that is kept so that it can still be read. */
final class View {
  private final long epoch;
  private long retainedBytes;

  View(long epoch) {
    this.epoch = epoch;
  }

  long epoch() {
    return epoch;
  }

  long retainedBytes() {
    return retainedBytes;
  }

  void charge(long bytes) {
    retainedBytes += bytes;
  }
}
