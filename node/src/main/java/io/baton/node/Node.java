package io.baton.node;

import static java.util.Objects.requireNonNull;

import io.baton.cluster.Cluster;
import io.baton.cluster.membership.Member;
import io.baton.cluster.membership.Topology;
import io.baton.cluster.model.SafetyRule;
import io.baton.node.access.RuleException;
import io.baton.node.access.Users;
import io.baton.node.aof.AppendOnlyFile;
import io.baton.node.aof.LogLoader;
import io.baton.node.call.Command;
import io.baton.node.client.Connection;
import io.baton.node.client.Connections;
import io.baton.node.config.BusSettings;
import io.baton.node.config.Directive;
import io.baton.node.config.Directives;
import io.baton.node.config.SecurityDirectives;
import io.baton.node.config.Settings;
import io.baton.node.config.ShutdownFlag;
import io.baton.node.data.Dataset;
import io.baton.node.data.MemoryBudget;
import io.baton.node.host.BusyScript;
import io.baton.node.host.CertificateFacts;
import io.baton.node.host.Environment;
import io.baton.node.host.Host;
import io.baton.node.move.Moves;
import io.baton.node.replication.Replication;
import io.baton.node.role.Group;
import io.baton.node.role.Readiness;
import io.baton.node.role.Standalone;
import io.baton.node.role.Switchovers;
import io.baton.node.snapshot.Saver;
import io.baton.node.stats.Stats;
import io.baton.node.stream.Position;
import io.baton.node.sync.SyncMode;
import io.baton.protocol.command.CommandTable;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One node's life, from loading to closing. One thread makes every call. */
public final class Node implements AutoCloseable {
  static final long TICK_MILLIS = 50;

  private final Parts parts;
  private final Host host;

  /**
   * @throws StartupException if the cluster file cannot be read
   */
  public Node(Settings settings, Environment environment) throws StartupException {
    this(settings, environment, Set.of());
  }

  /** For the simulator: a node that breaks some rules. */
  public Node(Settings settings, Environment environment, Set<SafetyRule> waivedRules)
      throws StartupException {
    this.parts = new Parts(settings, environment, waivedRules);
    this.host = environment.host();
  }

  /** Reads the node's other files, and then tells the host that it serves or has failed. */
  public void start() {
    try {
      parts.users.loadAtStart();
      if (!isClustered()) {
        parts.standalone.load();
      }
    } catch (Standalone.BadFileException e) {
      host.failed("cannot load " + e.getMessage());
      return;
    } catch (IOException | RuleException e) {
      host.failed("cannot load the users: " + e.getMessage());
      return;
    }
    try {
      parts.sync.load();
    } catch (IOException | IllegalArgumentException e) {
      host.failed(
          "cannot load "
              + parts.sync.file()
              + ": "
              + (e instanceof IOException ? e : e.getMessage()));
      return;
    }
    if (parts.settings.get(Directives.APPENDONLY)) {
      new LogLoader(
              parts.settings,
              parts.environment,
              parts.dataset,
              parts.commands,
              parts.snapshots,
              parts.shardState,
              parts.appendOnlyFile,
              this::takeRole)
          .start();
    } else {
      parts.snapshots.loadDataFile(parts.saver.worker(), this::takeRole);
    }
  }

  public Link.Listener acceptClient(Link link) {
    return parts.acceptor.accept(link);
  }

  public Link.Listener acceptBus(Link link) {
    return parts.busSecret.accept(link, cluster()::accept);
  }

  /**
   * Does what a signal asks. If the data cannot be saved, the node stays up and says why.
   *
   * @param signal the directive that has its options
   */
  public void shutdown(
      Directive<Set<ShutdownFlag>> signal, boolean handOver, Consumer<String> onFailure) {
    Set<ShutdownFlag> options = EnumSet.noneOf(ShutdownFlag.class);
    options.addAll(parts.settings.get(signal));
    if (!handOver) {
      options.removeAll(Set.of(ShutdownFlag.FAILOVER, ShutdownFlag.SAFE));
    } else if (parts.role.hasElector()) {
      options.add(ShutdownFlag.FAILOVER);
    }
    parts.shutdown.begin(options, onFailure);
  }

  /** Frees the node's memory. The environment must run nothing of this node's afterwards. */
  @Override
  public void close() {
    parts.connections.all().forEach(Connection::close);
    if (isClustered()) {
      cluster().close();
    }
    parts.replication.close();
    parts.appendOnlyFile.close();
    parts.dataset.close();
  }

  // What a host may look at, for its health pages and metrics, or to check a simulation.

  public boolean isLoading() {
    return parts.dataset.isLoading();
  }

  public Readiness readiness() {
    return parts.readiness;
  }

  public boolean isClustered() {
    return parts.cluster != null;
  }

  /** Only a cluster node has one. */
  public Cluster cluster() {
    return parts.cluster();
  }

  /** Only a cluster node has them. */
  public Moves moves() {
    return parts.moves();
  }

  public Settings settings() {
    return parts.settings;
  }

  public Stats stats() {
    return parts.stats;
  }

  public CommandTable<Command> commands() {
    return parts.commands;
  }

  public Users users() {
    return parts.users;
  }

  public Dataset dataset() {
    return parts.dataset;
  }

  public Saver saver() {
    return parts.saver;
  }

  public AppendOnlyFile appendOnlyFile() {
    return parts.appendOnlyFile;
  }

  public Replication replication() {
    return parts.replication;
  }

  public SyncMode sync() {
    return parts.sync;
  }

  /** Whether this is a primary that refuses writes, for its memory, disk or replicas. */
  public boolean refusesWrites() {
    return !parts.writeCheck().standingRefusal().isEmpty();
  }

  public List<CertificateFacts> certificates() {
    return host.certificates();
  }

  public Connections connections() {
    return parts.connections;
  }

  public BusyScript busyScript() {
    return parts.busyScript;
  }

  public Switchovers switchovers() {
    return parts.standalone.switchovers();
  }

  public Group group() {
    return parts.standalone.group();
  }

  private void takeRole(@Nullable Position position) {
    parts.sync.loaded(position);
    if (isClustered()) {
      parts.roleState.start(position, primaryInCluster());
      serve();
    } else {
      parts.standalone.start(position, this::serve);
    }
  }

  private @Nullable Endpoint primaryInCluster() {
    Topology topology = cluster().topology();
    Member primary = topology.primaryOf(topology.myself());
    return primary.isMyself() ? null : BusSettings.replicationEndpoint(parts.settings, primary);
  }

  private void reachPrimaryAnew() {
    Endpoint primary = primaryInCluster();
    if (primary != null) {
      parts.roleState.setPrimary(primary);
    }
  }

  private void serve() {
    parts.appendOnlyFile.start();
    if (isClustered()) {
      cluster().start();
      Stream.of(SecurityDirectives.TLS_REPLICATION, SecurityDirectives.TLS_CLUSTER, Directives.PORT)
          .forEach(directive -> parts.settings.onChange(directive, this::reachPrimaryAnew));
    }
    parts.sync.start();
    parts.dataset.finishLoading();
    tick();
    host.serving();
  }

  private void tick() {
    parts.environment.scheduler().schedule(TICK_MILLIS, this::tick);
    MemoryBudget memory = parts.dataset.memory();
    memory.recount(MemoryBudget.Kind.BACKLOG, parts.stream.backlog().blockBytes());
    memory.tick();
    parts.stats.sample(
        parts.environment.clock().millis(), memory.usedBytes(), parts.evictor.roomBytes() < 0);
    parts.dataset.latency().tick();
    parts.connections.tick();
    parts.housekeeper.tick();
    parts.evictor.tick();
    parts.defragmentation.tick();
    parts.keyStats.tick();
    parts.replication.tick();
    parts.saver.tick();
    parts.appendOnlyFile.tick();
    parts.scripting.tick();
    parts.sync.tick();
    parts.role.lease().check();
    if (isClustered()) {
      parts.moves().tick();
      parts.maintenance.reviewMoves();
      parts.slotStates().tick();
      requireNonNull(parts.lostSlots).review();
    } else {
      parts.standalone.tick();
      parts.forwarding.tick();
    }
  }
}
