package io.baton.node;

/** A file keeps the node from starting. The message is one line that names it. */
public final class StartupException extends Exception {
  StartupException(String message, Throwable cause) {
    super(message, cause);
  }
}
