package io.baton.verify.e2e;

/** An unmodified framework at work. It has been given nothing but a URL. */
interface Application extends AutoCloseable {
  /** Returns once further work has gone all the way through. */
  void awaitProgress() throws Exception;

  /** Stops, and fails if there was an error, or if some work was lost or done twice. */
  void finish() throws Exception;

  @Override
  void close();
}
