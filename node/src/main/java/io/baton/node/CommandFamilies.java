package io.baton.node;

import io.baton.cluster.Cluster;
import io.baton.node.call.Handlers;
import io.baton.node.client.Connections;
import io.baton.node.command.access.AclCommands;
import io.baton.node.command.bitmap.BitmapCommands;
import io.baton.node.command.cluster.ClusterCommands;
import io.baton.node.command.connection.ClientCommands;
import io.baton.node.command.connection.ConnectionCommands;
import io.baton.node.command.connection.SwitchCommands;
import io.baton.node.command.connection.TrackingCommands;
import io.baton.node.command.generic.DumpCommands;
import io.baton.node.command.generic.ExpiryCommands;
import io.baton.node.command.generic.KeyCommands;
import io.baton.node.command.generic.MigrateCommand;
import io.baton.node.command.generic.ObjectCommands;
import io.baton.node.command.generic.ScanCommands;
import io.baton.node.command.geo.GeoCommands;
import io.baton.node.command.hash.CombinedFieldCommands;
import io.baton.node.command.hash.FieldExpiryCommands;
import io.baton.node.command.hash.HashCommands;
import io.baton.node.command.hash.HashCounterCommands;
import io.baton.node.command.hash.HashListingCommands;
import io.baton.node.command.hyperloglog.HyperLogLogCommands;
import io.baton.node.command.list.ListCommands;
import io.baton.node.command.list.ListPopCommands;
import io.baton.node.command.list.ListSearchCommands;
import io.baton.node.command.move.DriverCommands;
import io.baton.node.command.move.MigrationCommands;
import io.baton.node.command.move.MoveCommands;
import io.baton.node.command.persistence.PersistenceCommands;
import io.baton.node.command.pubsub.PubSubCommands;
import io.baton.node.command.replication.InSyncCommands;
import io.baton.node.command.replication.ReplicationCommands;
import io.baton.node.command.replication.SwitchoverCommands;
import io.baton.node.command.script.EvalCommands;
import io.baton.node.command.script.FunctionCommands;
import io.baton.node.command.script.ScriptCommands;
import io.baton.node.command.server.ActivityInfo;
import io.baton.node.command.server.Buffers;
import io.baton.node.command.server.CatalogCommands;
import io.baton.node.command.server.ClientsInfo;
import io.baton.node.command.server.CommandsInfo;
import io.baton.node.command.server.ConfigCommands;
import io.baton.node.command.server.DatabaseCommands;
import io.baton.node.command.server.DiagnosticCommands;
import io.baton.node.command.server.InfoCommands;
import io.baton.node.command.server.KeyStatsCommand;
import io.baton.node.command.server.LatencyCommands;
import io.baton.node.command.server.MemoryCommands;
import io.baton.node.command.server.MemoryInfo;
import io.baton.node.command.server.PersistenceInfo;
import io.baton.node.command.server.ProcessInfo;
import io.baton.node.command.server.ProductCommands;
import io.baton.node.command.server.ReplicationInfo;
import io.baton.node.command.server.ThreadInfo;
import io.baton.node.command.server.WorkInfo;
import io.baton.node.command.set.RandomMemberCommands;
import io.baton.node.command.set.SetAlgebraCommands;
import io.baton.node.command.set.SetCommands;
import io.baton.node.command.sort.SortCommands;
import io.baton.node.command.sortedset.CombinationCommands;
import io.baton.node.command.sortedset.MemberCommands;
import io.baton.node.command.sortedset.RangeCommands;
import io.baton.node.command.sortedset.SamplingCommands;
import io.baton.node.command.sortedset.ScorePopCommands;
import io.baton.node.command.stream.ClaimCommands;
import io.baton.node.command.stream.DeletionCommands;
import io.baton.node.command.stream.GroupCommands;
import io.baton.node.command.stream.IdempotenceCommands;
import io.baton.node.command.stream.PendingCommands;
import io.baton.node.command.stream.StreamCommands;
import io.baton.node.command.stream.StreamInfoCommands;
import io.baton.node.command.stream.StreamReadCommands;
import io.baton.node.command.string.CounterCommands;
import io.baton.node.command.string.LcsCommand;
import io.baton.node.command.string.MultiStringCommands;
import io.baton.node.command.string.StringCommands;
import io.baton.node.command.string.SubstringCommands;
import io.baton.node.command.transaction.TransactionCommands;
import io.baton.node.config.Settings;
import io.baton.node.data.Usage;
import io.baton.node.dispatch.AclCheck;
import io.baton.node.move.Moves;
import io.baton.node.role.Group;
import io.baton.node.role.Switchovers;
import io.baton.node.routing.ForeignSlots;
import java.util.random.RandomGenerator;

/** Lists the families of commands. */
final class CommandFamilies {
  private CommandFamilies() {}

  static void addAll(Parts parts) {
    Handlers handlers = parts.handlers;
    addDataCommands(handlers, parts.settings, parts.dataset.usage(), parts.environment.random());
    addClientCommands(handlers, parts);
    addServerCommands(handlers, parts);
    if (parts.cluster == null) {
      ClusterCommands.addRefusalsTo(handlers);
    } else {
      addClusterCommands(handlers, parts, parts.cluster, parts.moves());
    }
    handlers.requireComplete();
  }

  private static void addDataCommands(
      Handlers handlers, Settings settings, Usage usage, RandomGenerator random) {
    new BitmapCommands(settings).addTo(handlers);
    new HyperLogLogCommands(settings).addTo(handlers);
    new ObjectCommands(usage).addTo(handlers);
    new DumpCommands(usage).addTo(handlers);

    ExpiryCommands.addTo(handlers);
    KeyCommands.addTo(handlers);

    ListCommands.addTo(handlers);
    ListPopCommands.addTo(handlers);
    ListSearchCommands.addTo(handlers);

    CombinedFieldCommands.addTo(handlers);
    FieldExpiryCommands.addTo(handlers);
    HashCommands.addTo(handlers);
    new HashCounterCommands().addTo(handlers);
    new HashListingCommands(random).addTo(handlers);

    new RandomMemberCommands(random).addTo(handlers);
    SetAlgebraCommands.addTo(handlers);
    SetCommands.addTo(handlers);
    CombinationCommands.addTo(handlers);
    MemberCommands.addTo(handlers);
    RangeCommands.addTo(handlers);
    new SamplingCommands(random).addTo(handlers);
    ScorePopCommands.addTo(handlers);
    GeoCommands.addTo(handlers);
    new SortCommands(settings.isClustered()).addTo(handlers);

    ClaimCommands.addTo(handlers);
    DeletionCommands.addTo(handlers);
    IdempotenceCommands.addTo(handlers);
    GroupCommands.addTo(handlers);
    PendingCommands.addTo(handlers);
    StreamCommands.addTo(handlers);
    StreamInfoCommands.addTo(handlers);
    StreamReadCommands.addTo(handlers);
    new CounterCommands().addTo(handlers);
    new LcsCommand(settings).addTo(handlers);
    MultiStringCommands.addTo(handlers);
    StringCommands.addTo(handlers);
    new SubstringCommands(settings).addTo(handlers);
  }

  private static void addClientCommands(Handlers handlers, Parts parts) {
    Connections connections = parts.connections;
    AclCheck aclCheck = parts.dispatcher.aclCheck();
    new AclCommands(parts.environment, parts.commands, parts.users, aclCheck).addTo(handlers);
    new ClientCommands(connections, parts.users).addTo(handlers);
    new ConnectionCommands(parts.settings, parts.users, aclCheck, parts.stream).addTo(handlers);
    new SwitchCommands(connections, parts.pause).addTo(handlers);
    new TrackingCommands(connections).addTo(handlers);
    new PubSubCommands(parts.pubSub, parts.heldReplies, parts.cluster).addTo(handlers);
    new TransactionCommands(
            parts.environment.clock(),
            parts.dataset,
            parts.busyScript,
            connections.watches(),
            parts.dispatcher)
        .addTo(handlers);
    new EvalCommands(parts.scripting, parts.scriptRunner).addTo(handlers);
    new FunctionCommands(parts.scripting, parts.scriptRunner).addTo(handlers);
    new ScriptCommands(parts.scripting, parts.scriptRunner).addTo(handlers);
  }

  private static void addServerCommands(Handlers handlers, Parts parts) {
    Settings settings = parts.settings;
    Group group = parts.standalone.group();
    Switchovers switchovers = parts.standalone.switchovers();
    new PersistenceCommands(
            parts.environment,
            parts.saver,
            parts.appendOnlyFile,
            parts.shutdown,
            parts.busyScript,
            parts.scriptRunner,
            parts.standalone.pairNotes())
        .addTo(handlers);
    new ReplicationCommands(
            settings,
            parts.replication,
            parts.appendOnlyFile,
            group,
            switchovers,
            parts.standalone.pairNotes())
        .addTo(handlers);
    new SwitchoverCommands(
            settings, group, switchovers, parts.role.lease(), parts.busyScript, parts.runId)
        .addTo(handlers);
    new InSyncCommands(settings, group, parts.controllerSync).addTo(handlers);
    new MigrateCommand(settings, parts.stream, parts.transfers, parts.moves).addTo(handlers);
    new DiagnosticCommands(
            parts.dispatcher.runner().accounting().logs(), parts.connections.monitors())
        .addTo(handlers);
    new LatencyCommands(parts.dataset.latency(), parts.commands).addTo(handlers);
    new MemoryCommands(memoryInfo(parts)).addTo(handlers);
    ProductCommands.addTo(handlers);
    new KeyStatsCommand(settings, parts.keyStats).addTo(handlers);
    new CatalogCommands(parts.commands, settings.renamedCommands()).addTo(handlers);
    new ConfigCommands(
            settings, parts.environment, parts.stats, parts.slotStats, parts.commands, parts.users)
        .addTo(handlers);
    var foreignSlots = new ForeignSlots(parts.cluster == null ? null : parts.cluster.topology());
    new ScanCommands(parts.environment.random(), foreignSlots).addTo(handlers);
    new DatabaseCommands(parts.dataset, parts.saver, parts.scripting, foreignSlots).addTo(handlers);
    info(parts).addTo(handlers);
  }

  private static InfoCommands info(Parts parts) {
    Settings settings = parts.settings;
    Connections connections = parts.connections;
    return new InfoCommands(
        settings,
        parts.environment.host(),
        new ProcessInfo(
            settings,
            parts.environment.clock(),
            parts.readiness,
            parts.runId,
            1000 / Node.TICK_MILLIS),
        new ClientsInfo(
            connections, parts.acceptor, parts.dispatcher.blocking(), parts.pause, parts.cluster),
        memoryInfo(parts),
        new PersistenceInfo(parts.dataset, parts.saver, parts.appendOnlyFile, parts.replication),
        new ActivityInfo(
            parts.dataset, parts.stats, parts.transfers, parts.pubSub, connections.tracking()),
        new WorkInfo(parts.stats, parts.dataset, parts.defragmentation, parts.commands),
        new ThreadInfo(settings, parts.environment.clock(), parts.stats),
        new ReplicationInfo(
            settings,
            parts.replication,
            parts.sync,
            parts.standalone.switchovers(),
            parts.writeCheck()),
        new CommandsInfo(settings, parts.stats, parts.commands));
  }

  private static MemoryInfo memoryInfo(Parts parts) {
    return new MemoryInfo(
        parts.settings,
        parts.environment.host(),
        parts.stats,
        parts.dataset,
        parts.evictor,
        parts.defragmentation,
        parts.scripting,
        new Buffers(parts.connections, parts.appendOnlyFile, parts.cluster));
  }

  private static void addClusterCommands(
      Handlers handlers, Parts parts, Cluster cluster, Moves moves) {
    ClusterCommands.addTo(
        handlers,
        parts.settings,
        parts.dataset,
        parts.slotStats,
        cluster,
        parts.replication,
        parts.readiness,
        moves,
        parts.slotStates(),
        parts.sync);
    new MigrationCommands(parts.settings, parts.environment, cluster, moves).addTo(handlers);
    new MoveCommands(cluster, moves, parts.busyScript).addTo(handlers);
    new DriverCommands(parts.settings, cluster, moves).addTo(handlers);
  }
}
