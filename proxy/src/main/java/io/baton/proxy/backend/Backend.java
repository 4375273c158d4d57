package io.baton.proxy.backend;

import io.baton.proxy.memory.BufferBudget;
import io.baton.remote.Connection;
import io.baton.remote.ConnectionFailure;
import io.baton.remote.Handshake;
import io.baton.remote.topology.SlotMap;
import io.baton.runtime.Clock;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Scheduler;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.HdrHistogram.SingleWriterRecorder;

/** The nodes as one thread knows them. Threads share nothing, so there are no locks. */
public final class Backend {

  private static final long TICK_MILLIS = 100;

  /** Half the time for which a stopping primary goes on redirecting, so an idle proxy hears it. */
  private static final int TICKS_PER_REFRESH = 5;

  private static final int TICKS_PER_REPLICA_POLL = 10;

  private final SingleWriterRecorder latencies =
      new SingleWriterRecorder(/* numberOfSignificantValueDigits= */ 2);
  private final ProxyEnvironment environment;
  private final BufferBudget.Share memory;

  private final Clock clock;
  private final long timeoutMillis;
  private final SharedConnections shared;
  private final ControlConnections control;
  private final TopologyRefresher topology;
  private final ReplicaSelector replicaSelector;
  private final Tenures tenures = new Tenures(this);
  private final Set<Watcher> watchers = new LinkedHashSet<>();
  private long ticks;
  private long generation;
  private long reroutedMillis = Long.MIN_VALUE / 2;

  /** The owner of private connections, which needs their timeouts run and news of the routes. */
  public interface Watcher {
    void timePassed(long millis);

    /** Some slot has another primary. */
    default void rerouted() {}
  }

  public Backend(ProxyEnvironment environment, BackendOptions options, BufferBudget budget) {
    this.environment = environment;
    this.clock = environment.clock();
    this.memory = budget.shareFor(environment.executor());
    this.timeoutMillis = options.timeoutMillis();
    this.shared = new SharedConnections(this, timeoutMillis);
    this.control = new ControlConnections(this, options.credentials());
    this.topology = new TopologyRefresher(control, options, this::routesReplaced);
    this.replicaSelector = new ReplicaSelector(control, clock, options.readFrom());
  }

  /** Completes when the nodes have been asked once, whatever came of that. */
  public CompletableFuture<SlotMap> start() {
    scheduler().schedule(TICK_MILLIS, this::tick);
    return topology.refresh();
  }

  public ProxyEnvironment environment() {
    return environment;
  }

  public Scheduler scheduler() {
    return environment.scheduler();
  }

  public BufferBudget.Share memory() {
    return memory;
  }

  public Connection connect(Endpoint node, ConnectionProfile profile) {
    return connect(node, profile.handshake(), Connection.Listener.NONE);
  }

  public Connection connect(Endpoint node, Handshake handshake, Connection.Listener listener) {
    var watching =
        new Connection.Listener() {
          @Override
          public void pushed(byte[] bytes, int offset, int length) {
            listener.pushed(bytes, offset, length);
          }

          @Override
          public void failed(ConnectionFailure failure) {
            if (failure instanceof ConnectionFailure.Lost lost && lost.sent()) {
              tenures.suspect(node);
            }
            listener.failed(failure);
          }
        };
    return new Connection(environment.dialer(), scheduler(), node, handshake, watching, memory);
  }

  public long millis() {
    return clock.millis();
  }

  /** The time to within a tick, without reading the clock. */
  public long roughMillis() {
    return ticks * TICK_MILLIS;
  }

  public long timeoutMillis() {
    return timeoutMillis;
  }

  public SlotMap routes() {
    return topology.routes();
  }

  /**
   * A slot to route a keyless command by: one of the node that answered the last refresh, which is
   * known to be up.
   */
  public int anySlot() {
    return routes().shards().stream()
        .filter(shard -> topology.cameFrom(shard.primary()))
        .mapToInt(shard -> shard.slots().next(0))
        .findFirst()
        .orElse(0);
  }

  public TopologyRefresher topology() {
    return topology;
  }

  public Tenures tenures() {
    return tenures;
  }

  public SharedConnections shared() {
    return shared;
  }

  public ControlConnections control() {
    return control;
  }

  public ReplicaSelector replicaSelector() {
    return replicaSelector;
  }

  /** While this stays the same, a client's commands for one slot go down one connection. */
  public long generation() {
    return generation;
  }

  /** How long ago some slot last got another primary. */
  public long millisSinceRerouted() {
    return clock.millis() - reroutedMillis;
  }

  public void watch(Watcher watcher) {
    watchers.add(watcher);
  }

  public void unwatch(Watcher watcher) {
    watchers.remove(watcher);
  }

  private void routesReplaced(SlotMap old) {
    if (!routes().hasPrimariesOf(old)) {
      generation++;
      if (!old.shards().isEmpty()) {
        reroutedMillis = clock.millis();
      }
      tenures.rerouted();
      List.copyOf(watchers).forEach(Watcher::rerouted);
    }
  }

  private void tick() {
    scheduler().schedule(TICK_MILLIS, this::tick);
    ticks++;
    shared.timePassed(TICK_MILLIS);
    control.connections().timePassed(TICK_MILLIS);
    List.copyOf(watchers).forEach(watcher -> watcher.timePassed(TICK_MILLIS));
    if (ticks % TICKS_PER_REFRESH == 0 && !topology.isRefreshing()) {
      var _ = topology.refresh();
      topology.refreshLayout();
    }
    if (ticks % TICKS_PER_REPLICA_POLL == 1) {
      replicaSelector.poll(routes());
    }
    tenures.tick();
  }

  /** Takes nanoseconds on the loop, and may be read on any thread. */
  public SingleWriterRecorder latencies() {
    return latencies;
  }
}
