package io.baton.proxy.backend;

import io.baton.net.EventLoop;
import io.baton.net.SystemClock;
import io.baton.protocol.resp.RespWriter;
import io.baton.proxy.memory.BufferBudget;
import io.baton.remote.Connection;
import io.baton.remote.Handshake;
import io.baton.remote.topology.SlotMap;
import io.baton.runtime.Clock;
import io.baton.runtime.Dialer;
import io.baton.runtime.Endpoint;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.HdrHistogram.SingleWriterRecorder;

/** The nodes as one thread knows them. Threads share nothing, so there are no locks. */
public final class Backend {
  /** Older servers refuse this, and answer READONLY instead of REDIRECT. */
  private static final byte[] CAPA_REDIRECT = RespWriter.encode("CLIENT", "CAPA", "redirect");

  private static final long TICK_MILLIS = 100;

  /** Half the time for which a stopping primary goes on redirecting, so an idle proxy hears it. */
  private static final int TICKS_PER_REFRESH = 5;

  private static final int TICKS_PER_REPLICA_POLL = 10;

  /**
   * A connection stays logged in after its password is revoked, so shared ones are replaced this
   * often.
   */
  private static final int TICKS_PER_RENEWAL = 600;

  private final SingleWriterRecorder latencies =
      new SingleWriterRecorder(/* numberOfSignificantValueDigits= */ 2);
  private final EventLoop loop;
  private final BufferBudget.Share memory;
  private final Dialer dialer;
  private final Clock clock = new SystemClock();
  private final long timeoutMillis;
  private final SharedConnections shared;
  private final ControlConnections control;
  private final TopologyRefresher topology;
  private final ReplicaSelector replicaSelector;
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

  public Backend(EventLoop loop, BackendOptions options, BufferBudget budget) {
    this.memory = budget.shareFor(loop);
    this.loop = loop;
    this.dialer = loop.dialer(options::tls);
    this.timeoutMillis = options.timeoutMillis();
    this.shared = new SharedConnections(this, timeoutMillis);
    this.control = new ControlConnections(this, options.credentials());
    this.topology = new TopologyRefresher(control, options, this::routesReplaced);
    this.replicaSelector = new ReplicaSelector(control, clock, options.readFrom());
  }

  /** Completes when the nodes have been asked once, whatever came of that. */
  public CompletableFuture<SlotMap> start() {
    loop.schedule(TICK_MILLIS, this::tick);
    return topology.refresh();
  }

  public EventLoop loop() {
    return loop;
  }

  public BufferBudget.Share memory() {
    return memory;
  }

  /** Opens a connection for commands, on which a standalone replica answers REDIRECT. */
  public Connection connect(Endpoint node, ConnectionProfile profile) {
    return connect(
        node, new Handshake(profile.setUp(), List.of(CAPA_REDIRECT)), Connection.Listener.NONE);
  }

  public Connection connect(Endpoint node, Handshake handshake, Connection.Listener listener) {
    return new Connection(dialer, loop, node, handshake, listener, memory);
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
      List.copyOf(watchers).forEach(Watcher::rerouted);
    }
  }

  private void tick() {
    loop.schedule(TICK_MILLIS, this::tick);
    ticks++;
    shared.timePassed(TICK_MILLIS);
    control.connections().timePassed(TICK_MILLIS);
    List.copyOf(watchers).forEach(watcher -> watcher.timePassed(TICK_MILLIS));
    if (ticks % TICKS_PER_REFRESH == 0 && !topology.isRefreshing()) {
      var _ = topology.refresh();
    }
    if (ticks % TICKS_PER_REPLICA_POLL == 1) {
      replicaSelector.poll(routes());
    }
    if (ticks % TICKS_PER_RENEWAL == 0) {
      generation++;
      shared.renew();
      control.connections().renew();
    }
  }

  /** Takes nanoseconds on the loop, and may be read on any thread. */
  public SingleWriterRecorder latencies() {
    return latencies;
  }
}
