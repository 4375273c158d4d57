package io.baton.store.rdb;

/** Data is damaged, or holds something that Baton cannot load. The message is one line. */
public class RdbException extends Exception {
  public RdbException(String message) {
    super(message);
  }
}
