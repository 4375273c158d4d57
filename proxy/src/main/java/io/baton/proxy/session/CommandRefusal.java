package io.baton.proxy.session;

import io.baton.protocol.command.CommandSpec;
import org.jspecify.annotations.Nullable;

/** Ends a command with an error reply, before anything was sent for it. */
final class CommandRefusal extends RuntimeException {
  CommandRefusal(String error) {
    super(error, null, false, false);
  }

  static CommandRefusal ofProxy(CommandSpec spec, String cause) {
    return new CommandRefusal(
        "ERR '" + spec.name() + "' does not work through the proxy: " + cause);
  }

  static void unlessNull(@Nullable String error) {
    if (error != null) {
      throw new CommandRefusal(error);
    }
  }

  String error() {
    return String.valueOf(getMessage());
  }
}
