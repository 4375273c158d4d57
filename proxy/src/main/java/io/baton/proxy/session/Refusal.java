package io.baton.proxy.session;

import io.baton.protocol.command.CommandSpec;
import org.jspecify.annotations.Nullable;

/** Ends a command with an error reply, before anything was sent for it. */
final class Refusal extends RuntimeException {
  Refusal(String error) {
    super(error, null, false, false);
  }

  static Refusal ofProxy(CommandSpec spec, String cause) {
    return new Refusal("ERR '" + spec.name() + "' does not work through the proxy: " + cause);
  }

  static void unlessNull(@Nullable String error) {
    if (error != null) {
      throw new Refusal(error);
    }
  }

  String error() {
    return String.valueOf(getMessage());
  }
}
