package io.baton.node.client;

/** What a client has at the primary to which its commands are passed on. */
public interface Forwarded {
  /** Whether a command has been passed on and not yet answered. */
  boolean isBusy();

  /** Whether that command may wait there for long. */
  boolean isBlocked();

  /** Says that the client sends no more, so that it is answered but waits for nothing. */
  void endInput();

  boolean isWatching();

  void unwatch();

  /** The requests that are kept, and the reply that is arriving. */
  long bytes();

  void close();
}
