package io.baton.node;

import static io.baton.node.config.Directives.CLUSTER_CONFIG_FILE;
import static io.baton.node.config.Directives.CLUSTER_ENABLED;
import static io.baton.node.config.Directives.DIR;

import io.baton.cluster.Cluster;
import io.baton.cluster.file.ClusterFileException;
import io.baton.cluster.membership.Member;
import io.baton.cluster.membership.Topology;
import io.baton.cluster.model.NodeId;
import io.baton.cluster.model.SafetyRule;
import io.baton.node.access.BusSecret;
import io.baton.node.access.RuleException;
import io.baton.node.access.User;
import io.baton.node.access.Users;
import io.baton.node.aof.AppendOnlyFile;
import io.baton.node.aof.LogLoader;
import io.baton.node.call.Command;
import io.baton.node.call.CommandException;
import io.baton.node.client.Connection;
import io.baton.node.client.Connections;
import io.baton.node.config.BusSettings;
import io.baton.node.config.Directives;
import io.baton.node.config.SecurityDirectives;
import io.baton.node.config.Settings;
import io.baton.node.config.SigtermPolicy;
import io.baton.node.data.Dataset;
import io.baton.node.data.Defragmentation;
import io.baton.node.data.Evictor;
import io.baton.node.data.Housekeeper;
import io.baton.node.dispatch.AclCheck;
import io.baton.node.host.BusyScript;
import io.baton.node.host.Environment;
import io.baton.node.keystats.KeyStats;
import io.baton.node.migrate.SlotStates;
import io.baton.node.migrate.Transfers;
import io.baton.node.move.Moves;
import io.baton.node.persistence.StateFile;
import io.baton.node.pubsub.KeyspaceEvents;
import io.baton.node.pubsub.PubSub;
import io.baton.node.replication.Replication;
import io.baton.node.role.BusElector;
import io.baton.node.role.Group;
import io.baton.node.role.Role;
import io.baton.node.role.RoleState;
import io.baton.node.role.Standalone;
import io.baton.node.role.Switchovers;
import io.baton.node.script.Scripting;
import io.baton.node.snapshot.DataFileReader;
import io.baton.node.snapshot.DroppedKeys;
import io.baton.node.snapshot.Saver;
import io.baton.node.snapshot.SnapshotLoad;
import io.baton.node.stats.SlotStats;
import io.baton.node.stats.Stats;
import io.baton.node.stream.CommitBarrier;
import io.baton.node.stream.Position;
import io.baton.protocol.command.CommandTable;
import io.baton.protocol.peer.Credentials;
import io.baton.runtime.Dialer;
import io.baton.runtime.Endpoint;
import io.baton.runtime.Link;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/** One node: its parts, and its life from loading to closing. One thread makes every call. */
public final class Node implements AutoCloseable {
  private static final long TICK_MILLIS = 50;

  private final Settings settings;
  private final BusyScript busyScript = new BusyScript();

  /** The world as the cluster bus sees it, which does not stand still for a script. */
  private final Environment busEnvironment;

  private final Environment environment;
  private final CommitBarrier commitBarrier;
  private final BusSecret busSecret;
  private final Scripting scripting;
  private final Set<SafetyRule> waivedRules;
  private final Stats stats = new Stats();
  private final SlotStats slotStats;
  private final KeyStats keyStats;
  private final Dataset dataset;
  private final Housekeeper housekeeper;
  private final Defragmentation defragmentation;
  private final Evictor evictor;
  private final Replication replication;
  private final RoleState roleState;
  private final Standalone standalone;
  private final String runId;
  private final Transfers transfers;
  private final Saver saver;
  private final DroppedKeys droppedKeys;
  private final AppendOnlyFile appendOnlyFile;
  private final Shutdown shutdown;

  private final CommandTable<Command> commands;
  private final Users users;
  private final AclCheck gate;
  private final Connections connections;
  private final PubSub pubSub = new PubSub();
  private @Nullable Cluster cluster;
  private Role role;
  private @Nullable Moves moves;
  private @Nullable SlotStates slotStates;
  private boolean loading = true;

  public Node(Settings settings, Environment environment) {
    this(settings, environment, Set.of());
  }

  /** For the simulator: a node that breaks some rules. */
  public Node(Settings settings, Environment world, Set<SafetyRule> waivedRules) {
    this.settings = settings;
    this.busEnvironment = world;
    this.environment = busyScript.shield(world);
    this.waivedRules = waivedRules;
    commitBarrier = new CommitBarrier(world.scheduler(), this::passWritesOn);
    busSecret = new BusSecret(settings, world);
    slotStats = new SlotStats(settings.get(Directives.CLUSTER_ENABLED));
    dataset = new Dataset(settings, environment, stats);
    housekeeper = new Housekeeper(dataset, environment.scheduler());
    defragmentation = new Defragmentation(this);
    keyStats = new KeyStats(this);
    evictor = new Evictor(this);
    replication = new Replication(this);
    runId = newId();

    transfers = new Transfers(this);
    saver = new Saver(this);
    roleState = new RoleState(replication, dataset.holds(), environment.scheduler());
    standalone =
        new Standalone(
            roleState,
            settings,
            environment,
            replication,
            dataset.holds(),
            saver,
            new NodeRoleHost(this));
    role =
        new Role(standalone.elector(), environment, dataset, replication, new NodeRoleHost(this));
    droppedKeys = new DroppedKeys(this);
    appendOnlyFile = new AppendOnlyFile(this);
    shutdown = new Shutdown(this);
    scripting = new Scripting(this, world.scheduler());
    commands = CommandFamilies.table(this);
    users = new Users(this);
    gate = new AclCheck(this);
    connections = new Connections(this);
    new KeyspaceEvents(settings, dataset.changes(), pubSub).follow();
  }

  /** Reads the node's files, and then tells the host that it is ready or has failed. */
  public void start() {
    try {
      users.loadAtStart();
    } catch (IOException | RuleException e) {
      environment.host().failed("cannot load the users: " + e.getMessage());
      return;
    }
    boolean clustered = settings.get(CLUSTER_ENABLED);
    Path file = settings.get(DIR).resolve(settings.get(CLUSTER_CONFIG_FILE));
    try {
      if (clustered) {
        cluster = restoreCluster(new StateFile(file, busEnvironment));
        BusSettings.follow(settings, cluster::configure);
        pubSub().reportTo(cluster.interests());
        role =
            new Role(
                new BusElector(cluster.failover(), settings),
                environment,
                dataset,
                replication,
                new NodeRoleHost(this));
        moves = new Moves(this);
        slotStates = new SlotStates(this);
      } else {
        standalone.load();
      }
    } catch (Standalone.BadFileException e) {
      environment.host().failed("cannot load " + e.getMessage());
      return;
    } catch (IOException | ClusterFileException | IllegalArgumentException e) {
      String cause = e instanceof IOException ? e.toString() : e.getMessage();
      environment.host().failed("cannot load " + file + ": " + cause);
      return;
    }
    if (settings.get(Directives.APPENDONLY)) {
      new LogLoader(this, this::serve).start();
    } else {
      new DataFileReader(this, this::serve).start();
    }
  }

  public Link.Listener acceptClient(Link link) {
    return connections.accept(link);
  }

  public Link.Listener acceptBus(Link link) {
    return busSecret.accept(link, cluster()::accept);
  }

  /** Does what SIGTERM asks. If the data cannot be saved, the node stays up and says why. */
  public void shutdown(boolean handOver, Consumer<String> onFailure) {
    boolean wanted =
        role.hasElector() || settings.get(Directives.SHUTDOWN_ON_SIGTERM) == SigtermPolicy.FAILOVER;
    shutdown.begin(
        new Shutdown.Options(saver.hasSavePoints(), false, false, handOver && wanted), onFailure);
  }

  /** Frees the node's memory. The environment must run nothing of this node's afterwards. */
  @Override
  public void close() {
    connections.all().forEach(Connection::close);
    if (cluster != null) {
      cluster.close();
    }
    replication.close();
    appendOnlyFile.close();
    dataset.close();
  }

  /** Replaces the node's data and its ledger. */
  public void install(SnapshotLoad load) {
    load.install();
    if (moves != null) {
      moves.install(load.ledger());
    }
    // At start-up the cluster file says which slots are open: it is the newer of the two.
    if (slotStates != null && !loading) {
      slotStates.install(load.openSlots());
    }
  }

  /** Says that slots have left or the node's role has changed, so that waiting clients move on. */
  public void routesChanged() {
    environment.scheduler().endOfTurn(connections::reroute);
  }

  public boolean isLoading() {
    return loading;
  }

  public boolean isClustered() {
    return cluster != null;
  }

  public Cluster cluster() {
    return inClusterMode(cluster);
  }

  public Moves moves() {
    return inClusterMode(moves);
  }

  public SlotStates slotStates() {
    return inClusterMode(slotStates);
  }

  public Transfers transfers() {
    return transfers;
  }

  public Settings settings() {
    return settings;
  }

  public Environment environment() {
    return environment;
  }

  public Logger log() {
    return environment.log();
  }

  public SlotStats slotStats() {
    return slotStats;
  }

  public KeyStats keyStats() {
    return keyStats;
  }

  public BusyScript busyScript() {
    return busyScript;
  }

  public Scripting scripting() {
    return scripting;
  }

  public Stats stats() {
    return stats;
  }

  public Dataset dataset() {
    return dataset;
  }

  public Defragmentation defragmentation() {
    return defragmentation;
  }

  public Evictor evictor() {
    return evictor;
  }

  public Replication replication() {
    return replication;
  }

  public Group group() {
    return standalone.group();
  }

  public Switchovers switchovers() {
    return standalone.switchovers();
  }

  RoleState roleState() {
    return roleState;
  }

  /** Tells this run of the process from every other. */
  public String runId() {
    return runId;
  }

  public Saver saver() {
    return saver;
  }

  public DroppedKeys droppedKeys() {
    return droppedKeys;
  }

  public AppendOnlyFile appendOnlyFile() {
    return appendOnlyFile;
  }

  public CommitBarrier commitBarrier() {
    return commitBarrier;
  }

  public Role role() {
    return role;
  }

  public Shutdown stopping() {
    return shutdown;
  }

  public CommandTable<Command> commands() {
    return commands;
  }

  public Users users() {
    return users;
  }

  public AclCheck gate() {
    return gate;
  }

  /** Dials another node's client port, and logs in there as primaryauth says. */
  public Dialer peerDialer() {
    String user = settings.get(SecurityDirectives.PRIMARYUSER);
    String password = settings.get(SecurityDirectives.PRIMARYAUTH);
    // With a name, a password can be given out before any node asks for it.
    return new Credentials(user.isEmpty() ? User.DEFAULT_NAME : user, password)
        .presentedBy(environment.dialer());
  }

  public Connections connections() {
    return connections;
  }

  public PubSub pubSub() {
    return pubSub;
  }

  public boolean keeps(SafetyRule rule) {
    return !waivedRules.contains(rule);
  }

  /** Forty random hexadecimal digits. */
  public String newId() {
    return NodeId.random(environment.random()).hex();
  }

  private Cluster restoreCluster(StateFile file) throws IOException, ClusterFileException {
    return new Cluster(
        file.read(),
        settings.peerPort(),
        settings.busPort(),
        new NodeClusterHost(this, file),
        environment.clock(),
        busEnvironment.scheduler(),
        busSecret,
        environment.random(),
        log());
  }

  private void serve(@Nullable Position position) {
    if (isClustered()) {
      roleState.start(position, primaryInCluster());
      open();
    } else {
      standalone.start(position, this::open);
    }
  }

  private void open() {
    appendOnlyFile.start();
    if (isClustered()) {
      cluster().start();
    }
    loading = false;
    tick();
    environment.host().ready();
  }

  /** The log comes first, so that a node which restarts from it is not behind its replicas. */
  private void passWritesOn() {
    appendOnlyFile.write();
    replication.send();
  }

  private @Nullable Endpoint primaryInCluster() {
    Topology topology = cluster().topology();
    Member primary = topology.primaryOf(topology.myself());
    return primary.isMyself() ? null : primary.clientEndpoint();
  }

  private void tick() {
    environment.scheduler().schedule(TICK_MILLIS, this::tick);
    stats.sample(environment.clock().millis(), dataset.store().usedBytes());
    connections.tick();
    housekeeper.tick();
    defragmentation.tick();
    keyStats.tick();
    replication.tick();
    saver.tick();
    appendOnlyFile.tick();
    scripting.replicateCache();
    role.lease().check();
    if (moves != null) {
      moves.tick();
      slotStates().tick();
      connections.departures().review();
    } else {
      standalone.tick();
    }
  }

  private static <T> T inClusterMode(@Nullable T part) {
    if (part == null) {
      throw new CommandException("ERR This instance has cluster support disabled");
    }
    return part;
  }
}
