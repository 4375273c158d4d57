package io.baton.client;

import static java.util.Objects.requireNonNull;

import io.valkey.CommandArguments;
import io.valkey.CommandObject;
import io.valkey.Connection;
import io.valkey.Response;
import io.valkey.exceptions.JedisDataException;
import io.valkey.exceptions.JedisException;
import org.jspecify.annotations.Nullable;

/** One command, and what has become of it so far. */
final class PendingCommand<T> extends Response<T> {
  private final CommandObject<T> command;
  private @Nullable Object reply;
  private boolean answered;
  private @Nullable JedisException failure;

  PendingCommand(CommandObject<T> command) {
    super(command.getBuilder());
    this.command = command;
  }

  CommandArguments arguments() {
    return command.getArguments();
  }

  String name() {
    return Nodes.nameOf(arguments());
  }

  /** Reads its reply. Returns false if that says that it did not run, and belongs elsewhere. */
  boolean receive(Connection connection) {
    boolean blocking = arguments().isBlocking();
    if (blocking) {
      connection.setTimeoutInfinite();
    }
    try {
      reply = connection.getOne();
      answered = true;
      failure = null;
      return true;
    } catch (JedisDataException e) {
      failure = e;
      return !NodePool.isTurnedAway(e) || ((NodeConnection) connection).isFromScript(name(), e);
    } finally {
      if (blocking && !connection.isBroken()) {
        connection.rollbackTimeout();
      }
    }
  }

  void fail(JedisException cause) {
    failure = cause;
  }

  /** For one that has failed. */
  JedisException failure() {
    return requireNonNull(failure);
  }

  /** Whether it got no reply at all. */
  boolean isLost() {
    return failure != null && !(failure instanceof JedisDataException);
  }

  @Override
  public T get() {
    if (failure != null) {
      throw failure;
    }
    if (!answered) {
      throw new IllegalStateException("the pipeline has not been synced");
    }
    return command.getBuilder().build(reply);
  }
}
