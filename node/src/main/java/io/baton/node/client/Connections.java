package io.baton.node.client;

import io.baton.node.access.Login;
import io.baton.node.access.Users;
import io.baton.node.call.RunningCommand;
import io.baton.node.config.Directives;
import io.baton.node.config.Settings;
import io.baton.node.data.Dataset;
import io.baton.node.diagnostics.Monitors;
import io.baton.node.host.Environment;
import io.baton.node.pubsub.PubSub;
import io.baton.node.stats.Stats;
import io.baton.node.tracking.Tracking;
import io.baton.runtime.Link;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The open connections, and the lists that they put themselves on. */
public final class Connections {
  private static final int TICKS_PER_IDLE_SWEEP = 20;

  private final Settings settings;
  private final Environment environment;
  private final Stats stats;
  private final Dataset dataset;
  private final Users users;
  private final PubSub pubSub;
  private final Arrivals arrivals;
  private final Outputs outputs;
  private final Map<Long, Connection> open = new LinkedHashMap<>();
  private final Monitors monitors = new Monitors();
  private final RunningCommand running;
  private final ClientMemory memory;
  private final Watches watches;
  private final Tracking tracking;
  private long lastId;
  private long ticks;

  public Connections(
      Settings settings,
      Environment environment,
      Stats stats,
      Dataset dataset,
      Users users,
      PubSub pubSub,
      Arrivals arrivals,
      Outputs outputs) {
    this.arrivals = arrivals;
    this.settings = settings;
    this.environment = environment;
    this.stats = stats;
    this.dataset = dataset;
    this.users = users;
    this.pubSub = pubSub;
    this.outputs = outputs;
    this.running = new RunningCommand(environment.scheduler(), dataset.propagation());
    this.memory = new ClientMemory(settings, environment, stats, dataset.memory());
    this.watches = new Watches(dataset);
    this.tracking = new Tracking(settings, environment, dataset, running, open::get);
    users.onRightsChange(() -> all().forEach(connection -> RightsReview.review(connection, users)));
  }

  /** Closes the clients that have been idle for longer than {@code timeout}, or take too much. */
  public void tick() {
    memory.tick();
    long limitMillis = settings.get(Directives.TIMEOUT) * 1000L;
    if (limitMillis > 0 && ++ticks % TICKS_PER_IDLE_SWEEP == 0) {
      long since = environment.clock().wallMillis() - limitMillis;
      all().stream()
          .filter(client -> client.activeMillis() < since && !isListening(client))
          .forEach(Connection::close);
    }
  }

  /** The open connections, oldest first. */
  public List<Connection> all() {
    return List.copyOf(open.values());
  }

  public @Nullable Connection withId(long id) {
    return open.get(id);
  }

  public RunningCommand running() {
    return running;
  }

  public Monitors monitors() {
    return monitors;
  }

  public Tracking tracking() {
    return tracking;
  }

  public Watches watches() {
    return watches;
  }

  Settings settings() {
    return settings;
  }

  Environment environment() {
    return environment;
  }

  Stats stats() {
    return stats;
  }

  Dataset dataset() {
    return dataset;
  }

  Arrivals arrivals() {
    return arrivals;
  }

  Outputs outputs() {
    return outputs;
  }

  int size() {
    return open.size();
  }

  ClientMemory memory() {
    return memory;
  }

  /** A connection that is not on the list yet. */
  Connection create(Link link, Dispatch dispatch) {
    return new Connection(++lastId, link, new Login(users.defaultUser()), this, dispatch);
  }

  void add(Connection connection) {
    open.put(connection.id(), connection);
  }

  void remove(Connection connection) {
    open.remove(connection.id());
    memory.recount(connection);
  }

  /** Ends a connection's subscriptions, tracking and monitoring. */
  void unsubscribe(Connection connection) {
    pubSub.unsubscribeFromAll(connection);
    tracking.stop(connection);
    monitors.remove(connection);
  }

  private static boolean isListening(Connection client) {
    Forwarded forwarded = client.forwarded();
    return client.isWaiting()
        || (forwarded != null && forwarded.isBusy())
        || client.isSubscriber()
        || client.stream() != null
        || client.isMonitor();
  }
}
