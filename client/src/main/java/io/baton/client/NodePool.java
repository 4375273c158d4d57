package io.baton.client;

import io.valkey.Connection;
import io.valkey.ConnectionFactory;
import io.valkey.ConnectionPool;
import io.valkey.HostAndPort;
import io.valkey.JedisClientConfig;
import io.valkey.Protocol;
import io.valkey.exceptions.JedisConnectionException;
import io.valkey.exceptions.JedisDataException;
import io.valkey.exceptions.JedisException;
import io.valkey.exceptions.JedisRedirectionException;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.commons.pool2.PooledObject;
import org.apache.commons.pool2.impl.DefaultPooledObject;
import org.jspecify.annotations.Nullable;

/**
 * The connections to one node. They tell the pool when that node turns out not to be the primary,
 * whatever they are used for.
 *
 * <p>Threads wait for a permit and never inside the pool, so closing it disturbs nobody.
 */
final class NodePool extends ConnectionPool {
  /**
   * A connection that was idle for longer is tested before it is used. A primary that stops goes on
   * redirecting for twice as long, so no write is sent on a connection that it has closed.
   */
  private static final Duration TRUSTED_IDLE_TIME = Duration.ofMillis(500);

  private final Factory factory;
  private final Semaphore permits;

  private NodePool(Factory factory, int maxConnections) {
    super(factory);
    this.factory = factory;
    this.permits = new Semaphore(maxConnections, true);
    setMaxTotal(-1);
    setMaxIdle(maxConnections);
    setTestOnBorrow(true);
  }

  static NodePool ofPrimary(HostAndPort address, JedisClientConfig config, int maxConnections) {
    return new NodePool(new Factory(address, config, false), maxConnections);
  }

  static NodePool ofReplica(HostAndPort address, JedisClientConfig config, int maxConnections) {
    return new NodePool(new Factory(address, config, true), maxConnections);
  }

  /** Whether an error says that a command did not run because the node is not the primary. */
  static boolean isTurnedAway(JedisDataException error) {
    String message = String.valueOf(error.getMessage());
    return error instanceof JedisRedirectionException
        || Stream.of("READONLY ", "MASTERDOWN ", "LOADING ").anyMatch(message::startsWith);
  }

  /** Whether the node has redirected a command or failed. */
  boolean isStale() {
    return factory.stale;
  }

  /** Where the primary is likeliest to be now. */
  HostAndPort hint() {
    return factory.hint;
  }

  /**
   * Gives a connection, to be closed after use, or null if none is free in time.
   *
   * @throws JedisException if the node cannot be reached, or the pool was closed
   */
  @Nullable Connection borrow(long waitNanos) {
    try {
      if (!permits.tryAcquire(waitNanos, TimeUnit.NANOSECONDS)) {
        return null;
      }
    } catch (InterruptedException e) {
      throw Deadline.interrupted(e);
    }
    try {
      return getResource();
    } catch (JedisException e) {
      factory.stale = true;
      permits.release();
      throw new JedisConnectionException(
          "cannot connect to " + factory.address + ": " + e.getMessage(), e);
    }
  }

  @Override
  public void returnResource(Connection connection) {
    try {
      super.returnResource(connection);
    } finally {
      permits.release();
    }
  }

  @Override
  public void returnBrokenResource(Connection connection) {
    factory.stale = true;
    try {
      super.returnBrokenResource(connection);
    } catch (JedisException e) {
      // The connection is gone. It was only the pool's attempt to replace it that failed.
    } finally {
      permits.release();
    }
  }

  private static final class Factory extends ConnectionFactory {
    private final HostAndPort address;
    private final JedisClientConfig config;
    private final boolean readsOnly;
    private volatile HostAndPort hint;
    private volatile boolean stale;

    Factory(HostAndPort address, JedisClientConfig config, boolean readsOnly) {
      super(address, config);
      this.address = address;
      this.config = config;
      this.readsOnly = readsOnly;
      this.hint = address;
    }

    @Override
    public PooledObject<Connection> makeObject() {
      if (stale) {
        throw new JedisConnectionException("the node has failed, or is no longer the primary");
      }
      Connection connection = new NodeConnection(address, config, this::notice);

      if (readsOnly) {
        connection.executeCommand(Protocol.Command.READONLY);
      }
      return new DefaultPooledObject<>(connection);
    }

    @Override
    public boolean validateObject(PooledObject<Connection> pooled) {
      if (pooled.getIdleDuration().compareTo(TRUSTED_IDLE_TIME) < 0) {
        return true;
      }
      try {
        return pooled.getObject().ping();
      } catch (JedisException e) {
        return false;
      }
    }

    private void notice(JedisDataException error) {
      if (error instanceof JedisRedirectionException redirect) {
        hint = redirect.getTargetNode();
      }
      if (isTurnedAway(error)) {
        stale = true;
      }
    }
  }
}
