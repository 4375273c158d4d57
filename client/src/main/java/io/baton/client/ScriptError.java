package io.baton.client;

import io.valkey.exceptions.JedisDataException;

/** An error with which a script has ended, although it reads as a node's refusal to run it. */
final class ScriptError extends JedisDataException {
  private static final long serialVersionUID = 1;

  ScriptError(String message) {
    super(message);
  }
}
