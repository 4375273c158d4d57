package io.baton.proxy.backend;

import io.baton.runtime.Endpoint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The connections that clients share, one for each node and profile. */
public final class SharedConnections {
  private final Backend backend;
  private final long timeoutMillis;
  private final Map<ConnectionProfile, Map<Endpoint, Upstream>> current = new HashMap<>();
  private final List<Upstream> retired = new ArrayList<>();

  SharedConnections(Backend backend, long timeoutMillis) {
    this.backend = backend;
    this.timeoutMillis = timeoutMillis;
  }

  public Upstream to(Endpoint node, ConnectionProfile profile) {
    Map<Endpoint, Upstream> byNode = current.computeIfAbsent(profile, _ -> new HashMap<>());
    Upstream upstream = byNode.get(node);
    if (upstream == null || upstream.isClosed()) {
      upstream = new Upstream(backend, node, profile);
      byNode.put(node, upstream);
    }
    return upstream;
  }

  /** A connection for one request. It is closed once that is answered. */
  public Upstream single(Endpoint node, ConnectionProfile profile) {
    var upstream = new Upstream(backend, node, profile);
    retired.add(upstream);
    return upstream;
  }

  /** From now on requests get new connections. The old ones are closed once they are idle. */
  void renew() {
    current.values().forEach(byNode -> retired.addAll(byNode.values()));
    current.clear();
  }

  void timePassed(long millis) {
    List<Upstream> all = new ArrayList<>(retired);
    current.values().forEach(byNode -> all.addAll(byNode.values()));
    all.forEach(upstream -> upstream.timePassed(millis, timeoutMillis));
    retired.stream().filter(Upstream::isIdle).forEach(Upstream::close);
    retired.removeIf(Upstream::isClosed);
  }
}
