package io.baton.node.aof;

/** A client's output, as far as it can wait for the disk. */
public interface DelayableOutput {
  /** Keeps back all that is written from now on, until the returned task runs. Commands go on. */
  Runnable delay(Object reason);

  /** Whether the latest {@link #delay} had this reason, and still holds. */
  boolean isDelayedFor(Object reason);

  /** Closes the connection without what is kept back. */
  void abandon();
}
