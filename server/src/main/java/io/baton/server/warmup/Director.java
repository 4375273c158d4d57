package io.baton.server.warmup;

/** Decides whether, and when, a rehearsal plays its next scene. Each takes some milliseconds. */
@FunctionalInterface
public interface Director {
  /** May first wait. */
  boolean goOn() throws InterruptedException;
}
