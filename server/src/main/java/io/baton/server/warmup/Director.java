package io.baton.server.warmup;

/** Decides whether, and when, a rehearsal plays its next scene. Each takes some milliseconds. */
@FunctionalInterface
public interface Director {
  /**
   * May wait.
   *
   * @throws java.util.concurrent.CancellationException to end the rehearsal
   */
  void beforeScene() throws InterruptedException;

  /** Says that all code has run once. Repeating it costs far less after it has been compiled. */
  default void awaitCompilers() throws InterruptedException {}
}
