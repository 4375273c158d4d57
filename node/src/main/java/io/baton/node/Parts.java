package io.baton.node;

import static java.util.Objects.requireNonNull;

import io.baton.cluster.Cluster;
import io.baton.cluster.file.ClusterFileException;
import io.baton.cluster.model.SafetyRule;
import io.baton.node.access.BusSecret;
import io.baton.node.access.Users;
import io.baton.node.aof.AppendOnlyFile;
import io.baton.node.call.Batch;
import io.baton.node.call.Command;
import io.baton.node.call.Handlers;
import io.baton.node.client.Acceptor;
import io.baton.node.client.Arrivals;
import io.baton.node.client.Connections;
import io.baton.node.client.Outputs;
import io.baton.node.config.BusSettings;
import io.baton.node.config.Directives;
import io.baton.node.config.Settings;
import io.baton.node.data.Dataset;
import io.baton.node.data.Defragmentation;
import io.baton.node.data.Evictor;
import io.baton.node.data.Housekeeper;
import io.baton.node.dispatch.Accounting;
import io.baton.node.dispatch.AclCheck;
import io.baton.node.dispatch.CommandRunner;
import io.baton.node.dispatch.DenialLog;
import io.baton.node.dispatch.Dispatcher;
import io.baton.node.dispatch.LostSlots;
import io.baton.node.dispatch.MaintenanceNotices;
import io.baton.node.eval.ScriptRunner;
import io.baton.node.forward.Forwarding;
import io.baton.node.host.BusyScript;
import io.baton.node.host.Environment;
import io.baton.node.keystats.KeyStats;
import io.baton.node.migrate.SlotStates;
import io.baton.node.migrate.Transfers;
import io.baton.node.move.InSyncReplicas;
import io.baton.node.move.JobList;
import io.baton.node.move.Moves;
import io.baton.node.move.NodeMoveHost;
import io.baton.node.move.ShardJournal;
import io.baton.node.persistence.Persistence;
import io.baton.node.persistence.StateFile;
import io.baton.node.pubsub.KeyspaceEvents;
import io.baton.node.pubsub.PubSub;
import io.baton.node.replication.Loader;
import io.baton.node.replication.PrimaryLink;
import io.baton.node.replication.Replication;
import io.baton.node.role.BusElector;
import io.baton.node.role.BusSyncElector;
import io.baton.node.role.ControllerSyncElector;
import io.baton.node.role.Elector;
import io.baton.node.role.Readiness;
import io.baton.node.role.Role;
import io.baton.node.role.RoleState;
import io.baton.node.role.Shutdown;
import io.baton.node.role.Standalone;
import io.baton.node.routing.MovingKeys;
import io.baton.node.routing.Pause;
import io.baton.node.routing.Placement;
import io.baton.node.routing.ReplicaRouter;
import io.baton.node.routing.Router;
import io.baton.node.routing.SlotRouter;
import io.baton.node.routing.WriteCheck;
import io.baton.node.script.Scripting;
import io.baton.node.snapshot.DroppedKeys;
import io.baton.node.snapshot.Saver;
import io.baton.node.snapshot.ShardState;
import io.baton.node.snapshot.Snapshots;
import io.baton.node.stats.SlotStats;
import io.baton.node.stats.Stats;
import io.baton.node.stream.CommitBarrier;
import io.baton.node.stream.ReplicationStream;
import io.baton.node.sync.HeldReplies;
import io.baton.node.sync.SyncElector;
import io.baton.node.sync.SyncMode;
import io.baton.protocol.command.CommandTable;
import io.baton.runtime.Scheduler;
import java.io.IOException;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/**
 * The wiring of a node. Its parts are made from the lowest layer up, and each gets those beneath
 * it. What one needs from above reaches it through an interface, whose implementation is in this
 * package.
 */
final class Parts {
  final Settings settings;
  final Set<SafetyRule> waivedRules;
  final BusyScript busyScript;

  /**
   * Its events wait while a script is suspended. Only the bus and the script use the world as it
   * is.
   */
  final Environment environment;

  final String runId;
  final Stats stats = new Stats();
  final SlotStats slotStats;
  final Users users;
  final BusSecret busSecret;
  final PubSub pubSub = new PubSub();
  final Handlers handlers;
  final CommandTable<Command> commands;

  final Dataset dataset;
  final Housekeeper housekeeper;
  final Defragmentation defragmentation;
  final Evictor evictor;
  final KeyStats keyStats;
  final Scripting scripting;

  final ReplicationStream stream;
  final ShardState shardState = new NodeShardState(this);
  final Snapshots snapshots;
  final AppendOnlyFile appendOnlyFile;
  final Saver saver;
  final Persistence persistence;
  final Replication replication;

  final NodeRoleHost roleHost = new NodeRoleHost(this);
  final RoleState roleState;
  final HeldReplies heldReplies;
  final ControllerSyncElector controllerSync;
  final SyncMode sync;
  final Standalone standalone;
  final Role role;
  final Readiness readiness;
  final Shutdown shutdown;

  final Transfers transfers;
  final Connections connections;
  final Pause pause;
  final MaintenanceNotices maintenance;
  final Forwarding forwarding;
  final Dispatcher dispatcher;
  final Acceptor acceptor;
  final ScriptRunner scriptRunner;

  /** These are null on a standalone node. */
  final @Nullable Cluster cluster;

  final @Nullable Moves moves;
  final @Nullable SlotStates slotStates;
  final @Nullable LostSlots lostSlots;

  /** Reads the cluster file, since some parts begin with what it says. It writes nothing. */
  Parts(Settings settings, Environment world, Set<SafetyRule> waivedRules) throws StartupException {
    this.settings = settings;
    this.waivedRules = waivedRules;
    handlers = new Handlers(settings.renamedCommands().newNames());
    commands = handlers.table();
    busyScript = new BusyScript(world.host().memory());
    environment = busyScript.shield(world);
    runId = environment.newId();
    slotStats = new SlotStats(settings.isClustered());
    users = new Users(settings, world.disk());
    busSecret = new BusSecret(settings, world);
    Scheduler scheduler = environment.scheduler();

    // Data
    dataset = new Dataset(settings, environment, stats);
    housekeeper = new Housekeeper(dataset, dataset.pacing(), stats);
    defragmentation = new Defragmentation(settings, scheduler, dataset, this::isReceivingValues);
    evictor = new Evictor(settings, environment, stats, dataset, this::dropAnImport);
    keyStats = new KeyStats(environment, stats, dataset);

    var commitBarrier =
        new CommitBarrier(
            world.scheduler(), this::passWritesOn, () -> settings.get(Directives.APPENDONLY));
    stream = new ReplicationStream(environment, dataset.propagation(), commitBarrier);
    new KeyspaceEvents(settings, dataset.changes(), pubSub, stream::isFollowing).follow();
    scripting = new Scripting(settings, environment, stats, dataset, stream);

    // Persistence and replication
    snapshots = new Snapshots(settings, environment, dataset, stream, scripting, shardState);
    var droppedKeys = new DroppedKeys(settings, environment, dataset, snapshots);
    appendOnlyFile =
        new AppendOnlyFile(
            settings,
            environment,
            dataset,
            stream,
            commitBarrier,
            snapshots,
            droppedKeys,
            shardState);
    saver =
        new Saver(
            settings,
            environment,
            dataset,
            snapshots,
            droppedKeys,
            appendOnlyFile::keepAheadOfSnapshot);
    persistence = new Persistence(saver, appendOnlyFile, droppedKeys);
    var loader = new Loader(dataset, commands, snapshots, shardState, persistence);
    replication =
        new Replication(
            settings,
            environment,
            stats,
            stream,
            commitBarrier,
            loader,
            new NodeReplicationHost(this));
    stream.connect(appendOnlyFile, replication);

    // Role
    roleState = new RoleState(replication, dataset.holds(), scheduler);
    heldReplies = new HeldReplies(scheduler, dataset, stream, roleHost::keeps);
    commitBarrier.onRelease(heldReplies::closeBatch);
    controllerSync = new ControllerSyncElector(this::standalone, settings, roleState, roleHost);
    SyncElector syncElector =
        settings.isClustered()
            ? new BusSyncElector(
                this::cluster, settings, replication, busyScript, roleHost, roleHost)
            : controllerSync;
    sync =
        new SyncMode(
            settings,
            environment,
            replication,
            appendOnlyFile,
            heldReplies,
            syncElector,
            roleHost::keeps);
    roleState.onChange(sync::roleChanged);
    standalone =
        new Standalone(
            roleState, settings, environment, replication, dataset.holds(), saver, sync, roleHost);
    cluster = settings.isClustered() ? restoreCluster(world) : null;
    Elector elector =
        cluster == null ? standalone.elector() : new BusElector(cluster.failover(), settings);
    role = new Role(elector, environment, dataset, replication, sync, roleHost);
    readiness =
        new Readiness(
            settings,
            environment.host(),
            dataset,
            replication,
            roleState,
            role.lease(),
            sync,
            cluster == null ? null : cluster.topology());
    shutdown =
        new Shutdown(
            settings, environment, dataset, busyScript, replication, persistence, role, roleHost);

    // Migration
    transfers = new Transfers(environment, dataset, stream);
    moves = cluster == null ? null : restoreMoves(cluster);
    slotStates = cluster == null ? null : new SlotStates(cluster, dataset.holds(), stream);

    // Clients
    var outputs =
        new Outputs(settings, environment, stats, commitBarrier, appendOnlyFile, heldReplies);
    var arrivals = new Arrivals(world.scheduler(), new Batch(commands, dataset));
    connections =
        new Connections(settings, environment, stats, dataset, users, pubSub, arrivals, outputs);
    pause = new Pause(environment, dataset.holds());
    maintenance = new MaintenanceNotices(settings, environment, connections, cluster, moves);
    roleState.onHandover(maintenance::handingOver);
    forwarding =
        new Forwarding(
            environment,
            stats,
            dataset,
            commands,
            connections,
            replication,
            standalone.group(),
            maintenance::tellToMove);
    dispatcher = newDispatcher(newRouter());
    acceptor =
        new Acceptor(
            settings,
            world.host(),
            stats,
            users,
            cluster,
            connections,
            dispatcher,
            () -> !replication.isReplica() || standalone.switchovers().isRunning());
    scriptRunner = new ScriptRunner(settings, world, dataset, busyScript, dispatcher);
    lostSlots =
        cluster == null ? null : new LostSlots(cluster, pubSub, connections, dispatcher.blocking());

    CommandFamilies.addAll(this);
  }

  private Standalone standalone() {
    return standalone;
  }

  Cluster cluster() {
    return requireNonNull(cluster);
  }

  Moves moves() {
    return requireNonNull(moves);
  }

  SlotStates slotStates() {
    return requireNonNull(slotStates);
  }

  /** Says that slots have left or the node's role has changed, so that waiting clients move on. */
  void routesChanged() {
    environment.scheduler().endOfTurn(this::reroute);
  }

  private Cluster restoreCluster(Environment world) throws StartupException {
    var file = new StateFile(settings.clusterFile(), world);
    try {
      var restored =
          new Cluster(
              file.read(),
              settings.peerPort(),
              settings.busPort(),
              new NodeClusterHost(this, file),
              world.clock(),
              world.scheduler(),
              busSecret,
              world.random(),
              world.log());
      BusSettings.follow(settings, restored::configure);
      pubSub.reportTo(restored.interests());
      return restored;
    } catch (IOException | ClusterFileException | IllegalArgumentException e) {
      throw badClusterFile(e);
    }
  }

  private Moves restoreMoves(Cluster restored) throws StartupException {
    Logger log = environment.log();
    var journal =
        new ShardJournal(environment, dataset, commands, restored, replication, persistence);
    var inSync = new InSyncReplicas(restored, replication, journal, sync);
    var host =
        new NodeMoveHost(
            settings,
            environment,
            replication.peerDialer(),
            dataset,
            restored,
            persistence,
            journal,
            inSync,
            sync,
            new JobList(settings, log),
            waivedRules);
    try {
      return new Moves(host, scripting, evictor, transfers, this::routesChanged);
    } catch (IllegalArgumentException e) {
      throw badClusterFile(e);
    }
  }

  private Router newRouter() {
    var movingKeys = new MovingKeys(commands, dataset, transfers);
    Placement placement =
        cluster == null
            ? new ReplicaRouter(settings, replication, standalone.group(), standalone.switchovers())
            : new SlotRouter(settings, cluster.topology(), replication, moves(), movingKeys);
    return new Router(dataset, stream, role, pause, movingKeys, placement, writeCheck());
  }

  WriteCheck writeCheck() {
    return new WriteCheck(settings, replication, persistence, evictor);
  }

  private Dispatcher newDispatcher(Router router) {
    var aclCheck = new AclCheck(users, new DenialLog(settings, environment.clock(), stats));
    var accounting = new Accounting(settings, stats, slotStats, keyStats, dataset.latency());
    var runner =
        new CommandRunner(
            environment.clock(), dataset, stream, heldReplies, connections, accounting);
    return new Dispatcher(
        settings, environment, dataset, commands, aclCheck, router, runner, forwarding);
  }

  private StartupException badClusterFile(Exception e) {
    dataset.close();
    String cause = e instanceof IOException ? e.toString() : e.getMessage();
    return new StartupException("cannot load " + settings.clusterFile() + ": " + cause, e);
  }

  /** The log comes first, so that a node which restarts from it is not behind its replicas. */
  private void passWritesOn() {
    appendOnlyFile.write();
    replication.send();
  }

  private boolean isReceivingValues() {
    PrimaryLink primary = replication.primary();
    return dataset.isLoading()
        || (primary != null && primary.isReceivingSnapshot())
        || shardState.hasOpenJob();
  }

  private boolean dropAnImport() {
    return moves != null && moves.dropAnImport();
  }

  private void reroute() {
    if (lostSlots != null) {
      lostSlots.review();
    }
    maintenance.reviewMoves();
    dispatcher.blocking().reroute();
  }
}
