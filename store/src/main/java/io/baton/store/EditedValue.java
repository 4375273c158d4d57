package io.baton.store;

/** A collection that may have been opened for writing, and must then be closed. */
public interface EditedValue extends AutoCloseable {
  @Override
  void close();
}
