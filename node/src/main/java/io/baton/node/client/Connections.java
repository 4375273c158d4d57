package io.baton.node.client;

import static io.baton.node.config.Directives.MAXCLIENTS;

import io.baton.node.Node;
import io.baton.node.call.Batch;
import io.baton.node.config.Directives;
import io.baton.node.dispatch.Blocking;
import io.baton.node.dispatch.CommandRunner;
import io.baton.node.dispatch.Dispatcher;
import io.baton.node.dispatch.LostSlots;
import io.baton.node.routing.Pause;
import io.baton.node.stats.Stats.Counter;
import io.baton.node.tracking.Tracking;
import io.baton.runtime.Link;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Admits clients and keeps the list of them. */
public final class Connections {
  /** For the JVM, the node's own files and its links to other nodes, beside the cluster bus's. */
  private static final int RESERVED_FILES = 128;

  private static final int TICKS_PER_IDLE_SWEEP = 20;

  private final Node node;
  private final long maxOpenFiles;
  private final ClientMemory memory;
  private final Map<Long, Connection> open = new LinkedHashMap<>();
  private final Dispatcher dispatcher;

  /** Clients take turns on one thread, so they share a batch and it stays in the cache. */
  private final Batch batch;

  private final Watches watches;
  private final Blocking blocking;
  private final CommandRunner runner;
  private final Tracking tracking;
  private final Pause pause;
  private final LostSlots departures;
  private long lastId;
  private long ticks;

  public Connections(Node node) {
    this.node = node;
    this.maxOpenFiles = node.environment().host().process().maxOpenFiles();
    this.memory = new ClientMemory(node);
    this.watches = new Watches(node.dataset());
    this.blocking = new Blocking(node);
    this.runner = new CommandRunner(node);
    this.tracking = new Tracking(node);
    this.pause = new Pause(node);
    this.departures = new LostSlots(node);
    this.dispatcher = new Dispatcher(node, runner);
    this.batch = new Batch(node.commands(), node.dataset());
  }

  public Link.Listener accept(Link link) {
    Connection connection = new Connection(++lastId, link, node);
    if (open.size() >= capacity()) {
      reject(connection, "ERR max number of clients reached");
    } else if (node.users().isProtectedFrom(link.remote())) {
      reject(
          connection,
          "DENIED Baton is in protected mode and accepts only connections from its own machine."
              + " Give the default user a password or, if every host that can reach it is trusted,"
              + " set protected-mode to no.");
    } else {
      open.put(connection.id(), connection);
      node.stats().count(Counter.TOTAL_CONNECTIONS_RECEIVED);
    }
    return connection.listener();
  }

  /** maxclients, or fewer if the node would otherwise be unable to open its own files. */
  public long capacity() {
    int busLinks = node.isClustered() ? 2 * node.cluster().topology().members().size() : 0;
    return Math.clamp(maxOpenFiles - RESERVED_FILES - busLinks, 1, node.settings().get(MAXCLIENTS));
  }

  /** Closes the clients that have been idle for longer than {@code timeout}. */
  public void tick() {
    long limitMillis = node.settings().get(Directives.TIMEOUT) * 1000L;
    if (limitMillis > 0 && ++ticks % TICKS_PER_IDLE_SWEEP == 0) {
      long since = node.environment().clock().wallMillis() - limitMillis;
      all().stream()
          .filter(client -> client.activeMillis() < since && !isListening(client))
          .forEach(Connection::close);
    }
  }

  private boolean isListening(Connection client) {
    return client.isWaiting()
        || client.isSubscriber()
        || client.stream() != null
        || runner.monitors().includes(client);
  }

  /** Lists a link that this node dialled and reads itself, as it does the one to its primary. */
  public Connection list(Link link, Connection.Stream stream) {
    Connection connection = new Connection(++lastId, link, node);
    connection.streamTo(stream);
    open.put(connection.id(), connection);
    return connection;
  }

  /** The open connections, oldest first. */
  public List<Connection> all() {
    return List.copyOf(open.values());
  }

  public @Nullable Connection withId(long id) {
    return open.get(id);
  }

  /** Sends away the clients that wait for something this node no longer serves. */
  public void reroute() {
    if (node.isClustered()) {
      departures.review();
    }
    blocking.reroute();
  }

  public CommandRunner runner() {
    return runner;
  }

  public Tracking tracking() {
    return tracking;
  }

  public Pause pause() {
    return pause;
  }

  public LostSlots departures() {
    return departures;
  }

  public Watches watches() {
    return watches;
  }

  public Blocking blocking() {
    return blocking;
  }

  public Dispatcher dispatcher() {
    return dispatcher;
  }

  ClientMemory memory() {
    return memory;
  }

  public Batch batch() {
    return batch;
  }

  void remove(Connection connection) {
    open.remove(connection.id());
    memory.recount(connection);
  }

  private void reject(Connection connection, String error) {
    node.stats().count(Counter.REJECTED_CONNECTIONS);
    connection.session().replies().error(error);
    connection.close();
  }
}
