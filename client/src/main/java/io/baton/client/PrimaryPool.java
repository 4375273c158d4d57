package io.baton.client;

import io.valkey.CommandArguments;
import io.valkey.Connection;
import io.valkey.HostAndPort;
import io.valkey.exceptions.JedisConnectionException;
import io.valkey.exceptions.JedisException;
import io.valkey.providers.ConnectionProvider;
import java.time.Duration;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Function;

/**
 * Gives connections to whichever node is the primary. Of the threads that find the pool stale, the
 * one that wins a tryLock renews it, and a read-write lock guards the swap. Nobody waits for a
 * connection while holding either, so no pool size can deadlock.
 */
final class PrimaryPool implements ConnectionProvider {
  private final Nodes nodes;
  private final Function<HostAndPort, NodePool> newPool;
  private final Duration patience;
  private final Lock renewal = new ReentrantLock();
  private final ReadWriteLock swap = new ReentrantReadWriteLock();
  private NodePool pool;
  private boolean closed;

  PrimaryPool(Nodes nodes, Function<HostAndPort, NodePool> newPool, Duration patience) {
    this.nodes = nodes;
    this.newPool = newPool;
    this.patience = patience;
    this.pool = newPool.apply(nodes.findPrimary(null));
  }

  @Override
  public Connection getConnection() {
    return borrow(new Deadline(patience));
  }

  @Override
  public Connection getConnection(CommandArguments command) {
    return getConnection();
  }

  Connection borrow(Deadline deadline) {
    while (true) {
      NodePool current = current();
      try {
        if (current.isStale()) {
          renew(current);
          continue;
        }
        Connection connection = current.borrow(deadline.nanosLeft());
        if (connection == null) {
          throw new JedisException("every connection to the primary stayed in use for " + patience);
        }
        if (!current.isStale()) {
          return connection;
        }
        connection.close();
      } catch (JedisConnectionException e) {
        deadline.beforeRetry(e);
      }
    }
  }

  @Override
  public void close() {
    swap.writeLock().lock();
    try {
      closed = true;
      pool.close();
    } finally {
      swap.writeLock().unlock();
    }
  }

  private NodePool current() {
    swap.readLock().lock();
    try {
      if (closed) {
        throw new JedisException("the client is closed");
      }
      return pool;
    } finally {
      swap.readLock().unlock();
    }
  }

  private void renew(NodePool stale) {
    if (!renewal.tryLock()) {
      awaitRenewal(stale);
      return;
    }
    try {
      if (current().equals(stale)) {
        replace(stale, nodes.findPrimary(stale.hint()));
      }
    } finally {
      renewal.unlock();
    }
  }

  private void awaitRenewal(NodePool stale) {
    renewal.lock();
    try {
      if (current().equals(stale)) {
        throw new JedisConnectionException("no primary was found");
      }
    } finally {
      renewal.unlock();
    }
  }

  private void replace(NodePool stale, HostAndPort primary) {
    swap.writeLock().lock();
    try {
      if (!closed) {
        pool = newPool.apply(primary);
      }
    } finally {
      swap.writeLock().unlock();
    }
    stale.close();
  }
}
