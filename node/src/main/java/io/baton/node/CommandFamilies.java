package io.baton.node;

import io.baton.node.call.Command;
import io.baton.node.call.Handlers;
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
import io.baton.node.command.replication.ReplicationCommands;
import io.baton.node.command.replication.SwitchoverCommands;
import io.baton.node.command.script.EvalCommands;
import io.baton.node.command.script.FunctionCommands;
import io.baton.node.command.script.ScriptCommands;
import io.baton.node.command.server.CatalogCommands;
import io.baton.node.command.server.ConfigCommands;
import io.baton.node.command.server.DatabaseCommands;
import io.baton.node.command.server.DiagnosticCommands;
import io.baton.node.command.server.InfoCommands;
import io.baton.node.command.server.KeyStatsCommand;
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
import io.baton.node.command.stream.GroupCommands;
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
import io.baton.node.config.Directives;
import io.baton.protocol.command.CommandTable;

/** Lists the families of commands. */
final class CommandFamilies {
  private CommandFamilies() {}

  static CommandTable<Command> table(Node node) {
    Handlers handlers = new Handlers();
    ClusterCommands.addTo(handlers, node);
    new MigrationCommands(node).addTo(handlers);
    new MoveCommands(node).addTo(handlers);
    new DriverCommands(node).addTo(handlers);
    new PersistenceCommands(node).addTo(handlers);
    new ReplicationCommands(node).addTo(handlers);

    new SwitchoverCommands(node).addTo(handlers);
    new AclCommands(node).addTo(handlers);
    new ClientCommands(node).addTo(handlers);
    new ConnectionCommands(node).addTo(handlers);
    new SwitchCommands(node).addTo(handlers);
    new TrackingCommands(node).addTo(handlers);
    new DiagnosticCommands(node).addTo(handlers);
    new KeyStatsCommand(node).addTo(handlers);

    new PubSubCommands(node).addTo(handlers);
    new TransactionCommands(node).addTo(handlers);
    new EvalCommands(node.scripting()).addTo(handlers);
    new FunctionCommands(node).addTo(handlers);
    new ScriptCommands(node.scripting()).addTo(handlers);
    new CatalogCommands().addTo(handlers);
    new ConfigCommands(node).addTo(handlers);
    new DatabaseCommands(node).addTo(handlers);
    new InfoCommands(node).addTo(handlers);

    new BitmapCommands(node.settings()).addTo(handlers);
    new HyperLogLogCommands(node.settings()).addTo(handlers);
    new ObjectCommands(node.dataset().usage()).addTo(handlers);
    new DumpCommands(node.dataset().usage()).addTo(handlers);
    new MigrateCommand(node).addTo(handlers);
    ExpiryCommands.addTo(handlers);
    KeyCommands.addTo(handlers);
    new ScanCommands(node.environment().random()).addTo(handlers);

    ListCommands.addTo(handlers);
    ListPopCommands.addTo(handlers);
    ListSearchCommands.addTo(handlers);

    CombinedFieldCommands.addTo(handlers);
    FieldExpiryCommands.addTo(handlers);
    HashCommands.addTo(handlers);
    new HashCounterCommands().addTo(handlers);
    new HashListingCommands(node.environment().random()).addTo(handlers);

    new RandomMemberCommands(node.environment().random()).addTo(handlers);
    SetAlgebraCommands.addTo(handlers);
    SetCommands.addTo(handlers);
    CombinationCommands.addTo(handlers);
    MemberCommands.addTo(handlers);
    RangeCommands.addTo(handlers);
    new SamplingCommands(node.environment().random()).addTo(handlers);
    ScorePopCommands.addTo(handlers);
    GeoCommands.addTo(handlers);
    new SortCommands(node.settings().get(Directives.CLUSTER_ENABLED)).addTo(handlers);

    ClaimCommands.addTo(handlers);
    GroupCommands.addTo(handlers);
    PendingCommands.addTo(handlers);
    StreamCommands.addTo(handlers);
    StreamInfoCommands.addTo(handlers);
    StreamReadCommands.addTo(handlers);
    new CounterCommands().addTo(handlers);
    new LcsCommand(node.settings()).addTo(handlers);
    MultiStringCommands.addTo(handlers);
    StringCommands.addTo(handlers);
    new SubstringCommands(node.settings()).addTo(handlers);
    return handlers.toTable();
  }
}
