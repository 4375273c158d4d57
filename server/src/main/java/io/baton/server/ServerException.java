package io.baton.server;

import org.jspecify.annotations.Nullable;

/** Why a server could not start or go on. The message is always one printable line. */
public final class ServerException extends Exception {
  ServerException(String message) {
    this(message, null);
  }

  ServerException(String message, @Nullable Throwable cause) {
    super(Printable.escape(message), cause);
  }
}
