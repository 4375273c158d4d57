package io.baton.proxy.backend;

import io.baton.remote.Connection;
import io.baton.runtime.Endpoint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The connections that clients share, one for each node and profile. */
public final class SharedConnections {
  private final Backend backend;
  private final long timeoutMillis;
  private final Map<ConnectionProfile, Map<Endpoint, Connection>> current = new HashMap<>();
  private final List<Connection> retired = new ArrayList<>();

  SharedConnections(Backend backend, long timeoutMillis) {
    this.backend = backend;
    this.timeoutMillis = timeoutMillis;
  }

  public Connection to(Endpoint node, ConnectionProfile profile) {
    Map<Endpoint, Connection> byNode = current.computeIfAbsent(profile, _ -> new HashMap<>());
    Connection connection = byNode.get(node);
    if (connection == null || connection.isClosed()) {
      connection = backend.connect(node, profile);
      byNode.put(node, connection);
    }
    return connection;
  }

  /** A connection for one request. It is closed once that is answered. */
  public Connection single(Endpoint node, ConnectionProfile profile) {
    var connection = backend.connect(node, profile);
    retired.add(connection);
    return connection;
  }

  /** From now on requests get new connections. The old ones are closed once they are idle. */
  void renew() {
    current.values().forEach(byNode -> retired.addAll(byNode.values()));
    current.clear();
  }

  void timePassed(long millis) {
    List<Connection> all = new ArrayList<>(retired);
    current.values().forEach(byNode -> all.addAll(byNode.values()));
    all.forEach(connection -> connection.timePassed(millis, timeoutMillis));
    retired.stream().filter(Connection::isIdle).forEach(Connection::close);
    retired.removeIf(Connection::isClosed);
  }
}
