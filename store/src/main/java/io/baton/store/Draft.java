package io.baton.store;

/**
 * A key that nobody sees, in which a value is built before it replaces another in one step. The
 * other may therefore be read meanwhile, and stays as it is if the building fails.
 */
public final class Draft implements AutoCloseable {
  private final Keyspace keyspace;
  private final Key key = new Key();

  public Draft(Store store) {
    keyspace = store.newKeyspace(1);
  }

  public Keyspace keyspace() {
    return keyspace;
  }

  public Key key() {
    return key;
  }

  public boolean isEmpty() {
    return keyspace.size() == 0;
  }

  /** Moves the value and its deadline over whatever a key holds. An empty draft does nothing. */
  public void moveTo(Keyspace target, Key to) {
    keyspace.rename(key, target, to);
  }

  @Override
  public void close() {
    keyspace.delete(key);
  }
}
