package io.baton.proxy.backend;

import io.baton.remote.Connection;
import io.baton.remote.topology.SlotMap;
import io.baton.runtime.Endpoint;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The connections that clients share, one for each node and profile. As on a node, one stays logged
 * in whatever becomes of its password, so each is kept for as long as a client has its profile.
 */
public final class SharedConnections {
  private static final long MAX_UNUSED_MILLIS = 10_000;

  private final Backend backend;
  private final long timeoutMillis;
  private final Map<ConnectionProfile, Pool> pools = new LinkedHashMap<>();
  private final List<Connection> singles = new ArrayList<>();

  SharedConnections(Backend backend, long timeoutMillis) {
    this.backend = backend;
    this.timeoutMillis = timeoutMillis;
  }

  public Pool of(ConnectionProfile profile) {
    Pool pool = pools.computeIfAbsent(profile, Pool::new);
    pool.unusedMillis = 0;
    return pool;
  }

  /** A connection for a few requests. It is closed once they are answered. */
  public Connection single(Endpoint node, ConnectionProfile profile) {
    var connection = backend.connect(node, profile);
    singles.add(connection);
    return connection;
  }

  void timePassed(long millis) {
    List.copyOf(pools.values()).forEach(pool -> pool.timePassed(millis));
    List.copyOf(singles).forEach(connection -> connection.timePassed(millis, timeoutMillis));
    singles.stream().filter(Connection::isIdle).forEach(Connection::close);
    singles.removeIf(Connection::isClosed);
  }

  /** The connections of one profile. */
  public final class Pool {
    private final ConnectionProfile profile;
    private final Map<Endpoint, Connection> byNode = new LinkedHashMap<>();
    private SlotMap routes = SlotMap.NONE;
    private int clients;
    private long unusedMillis;

    private Pool(ConnectionProfile profile) {
      this.profile = profile;
    }

    public Connection to(Endpoint node) {
      Connection connection = byNode.get(node);
      if (connection == null || connection.isClosed()) {
        connection = backend.connect(node, profile);
        byNode.put(node, connection);
      }
      return connection;
    }

    /** Keeps the pool, with a connection to every primary, until {@link #leave}. */
    public Pool join() {
      clients++;
      return this;
    }

    public void leave() {
      clients--;
    }

    private void timePassed(long millis) {
      List.copyOf(byNode.values())
          .forEach(connection -> connection.timePassed(millis, timeoutMillis));
      if (clients > 0 && !routes.equals(backend.routes())) {
        routes = backend.routes();
        // Later, the password may no longer open one.
        routes.shards().forEach(shard -> to(shard.primary()));
      }
      byNode.values().removeIf(Connection::isClosed);
      boolean used = clients > 0 || !byNode.values().stream().allMatch(Connection::isIdle);
      unusedMillis = used ? 0 : unusedMillis + millis;
      if (unusedMillis > MAX_UNUSED_MILLIS) {
        byNode.values().forEach(Connection::close);
        pools.remove(profile);
      }
    }
  }
}
