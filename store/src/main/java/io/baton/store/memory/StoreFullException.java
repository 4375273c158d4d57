package io.baton.store.memory;

/** There was no memory for a write. The write had no effect, and the store remains usable. */
public final class StoreFullException extends RuntimeException {
  public StoreFullException(long wantedBytes) {
    super("out of memory: cannot allocate " + wantedBytes + " more bytes");
  }
}
