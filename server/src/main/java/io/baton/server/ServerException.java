package io.baton.server;

import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Why a server could not start or go on. The message has one printable line for each cause. */
public final class ServerException extends Exception {
  ServerException(String message) {
    this(message, null);
  }

  ServerException(List<String> problems) {
    super(problems.stream().map(Printable::escape).collect(Collectors.joining("\n")));
  }

  ServerException(String message, @Nullable Throwable cause) {
    super(Printable.escape(message), cause);
  }
}
