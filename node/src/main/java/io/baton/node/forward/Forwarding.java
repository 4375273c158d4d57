package io.baton.node.forward;

import io.baton.node.call.Batch;
import io.baton.node.call.Call;
import io.baton.node.call.Command;
import io.baton.node.client.Connection;
import io.baton.node.client.Connections;
import io.baton.node.client.Transaction;
import io.baton.node.data.Dataset;
import io.baton.node.data.Event;
import io.baton.node.data.Holds.Hold;
import io.baton.node.host.Environment;
import io.baton.node.replication.PrimaryLink;
import io.baton.node.replication.Replication;
import io.baton.node.role.Group;
import io.baton.node.stats.Stats;
import io.baton.protocol.command.CommandTable;
import io.baton.runtime.Endpoint;
import io.baton.store.Entry;
import io.baton.store.Keyspace;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The clients whose commands this node passes on. Their sessions stay here: logins, transactions
 * that are being queued, subscriptions and tracking. So the node can serve them again at any time.
 */
public final class Forwarding {
  private static final long POLL_MILLIS = 10;
  private static final long MAX_CLOCK_SKEW_MILLIS = 1000;

  final Environment environment;
  final Stats stats;
  final Dataset dataset;
  final Connections connections;
  final Replication replication;
  private final Group group;
  private final Consumer<Connection> onNewClient;
  private final Map<Connection, Forwarder> forwarders = new LinkedHashMap<>();
  private final Batch batch;
  private final Batch transactionBatch;
  private Function<Call, @Nullable Hold> dispatch = _ -> null;
  private long tickedMillis;

  public Forwarding(
      Environment environment,
      Stats stats,
      Dataset dataset,
      CommandTable<Command> commands,
      Connections connections,
      Replication replication,
      Group group,
      Consumer<Connection> onNewClient) {
    this.onNewClient = onNewClient;
    this.environment = environment;
    this.stats = stats;
    this.dataset = dataset;
    this.connections = connections;
    this.replication = replication;
    this.group = group;
    this.batch = new Batch(commands, dataset);
    this.transactionBatch = new Batch(commands, dataset);
    dataset.changes().nameUnlinksWith(this::causeOfUnlink);
  }

  /** Says what routes a command afresh that has not run where it was sent. */
  public void dispatchWith(Function<Call, @Nullable Hold> again) {
    dispatch = again;
  }

  /**
   * Whether a call leaves now. A transaction is queued here, and fails here if it is doomed or has
   * watched keys here, since this node may not have heard of the latest changes to them.
   */
  public boolean takes(Call call) {
    Connection client = Connection.of(call);
    Transaction transaction = client.transaction();
    if (transaction == null || !call.is(0, "EXEC") || transaction.isDoomed()) {
      return transaction == null && !call.is(0, "EXEC");
    }
    if (connections.watches().includes(client)) {
      connections.watches().breakFor(client);
      return false;
    }
    return true;
  }

  /** Passes a call on, or does nothing at all and returns the hold that it must wait for. */
  public @Nullable Hold forward(Call call, Endpoint primary) {
    return forwarderOf(Connection.of(call)).send(call, primary);
  }

  /** Passes on the command of a client that has waited here for so long. */
  public void resume(Connection client, byte[] request, long waitedMillis) {
    forwarderOf(client).again(request, waitedMillis);
  }

  /**
   * The hold that a call of a client with a {@link Connection#forwarded} must wait for, so that its
   * reply keeps its place. It need not if it follows the others to the same node.
   */
  public @Nullable Hold holdFor(Call call, Supplier<@Nullable Endpoint> destination) {
    Forwarder forwarder = forwarderOf(Connection.of(call));
    forwarder.review(group.successor());
    return forwarder.holdFor(call, destination);
  }

  public void tick() {
    long now = environment.clock().millis();
    if (!forwarders.isEmpty()) {
      for (Forwarder forwarder : List.copyOf(forwarders.values())) {
        forwarder.timePassed(now - tickedMillis);
        forwarder.review(group.successor());
      }
    }
    tickedMillis = now;
  }

  /** Closes each forwarded client once it has its replies, and then runs an action. */
  public void finish(Runnable action) {
    List<Forwarder> leaving = List.copyOf(forwarders.values());
    leaving.forEach(Forwarder::leave);
    awaitEnd(leaving, action);
  }

  private void awaitEnd(List<Forwarder> leaving, Runnable action) {
    if (leaving.stream().noneMatch(Forwarder::isBusy)) {
      action.run();
    } else {
      environment.scheduler().schedule(POLL_MILLIS, () -> awaitEnd(leaving, action));
    }
  }

  /**
   * A former primary's subscribers must still learn why a key has gone. A Baton primary passes on a
   * client's delete as DEL, and an expiry or eviction as UNLINK.
   */
  private Event causeOfUnlink(Entry entry) {
    if (group.successor() == null || !group.isMember()) {
      return Event.DEL;
    }
    boolean due =
        entry.deadline() != Keyspace.NO_DEADLINE
            && entry.deadline() < environment.clock().wallMillis() + MAX_CLOCK_SKEW_MILLIS;
    return due ? Event.EXPIRED : Event.EVICTED;
  }

  /** Whether this node follows that one, and hears from it. */
  boolean isInStepWith(Endpoint node) {
    PrimaryLink link = replication.primary();
    return link != null && link.isUp() && link.endpoint().equals(node);
  }

  Batch batch() {
    return batch;
  }

  Batch transactionBatch() {
    return transactionBatch;
  }

  @Nullable Hold dispatch(Forwarder forwarder, Call call) {
    forwarder.review(group.successor());
    return dispatch.apply(call);
  }

  void remove(Connection client) {
    forwarders.remove(client);
    client.setForwarded(null);
  }

  private Forwarder forwarderOf(Connection client) {
    return forwarders.computeIfAbsent(
        client,
        _ -> {
          var forwarder = new Forwarder(this, client);
          client.setForwarded(forwarder);
          onNewClient.accept(client);
          return forwarder;
        });
  }
}
