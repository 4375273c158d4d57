package io.baton.client;

import io.valkey.exceptions.JedisConnectionException;
import io.valkey.exceptions.JedisException;

/**
 * A command that may change data was sent, and its connection failed before the reply came. It may
 * or may not have run, so it was not sent again.
 */
public final class UnknownOutcomeException extends JedisException {
  private static final long serialVersionUID = 1;

  UnknownOutcomeException(String command, JedisConnectionException cause) {
    super(command + " may or may not have run: " + cause.getMessage(), cause);
  }
}
