package io.baton.node.snapshot;

import io.baton.node.config.Settings;
import io.baton.node.data.Database;
import io.baton.node.data.Dataset;
import io.baton.node.host.Environment;
import io.baton.node.script.Scripting;
import io.baton.node.stream.Position;
import io.baton.node.stream.ReplicationStream;
import io.baton.runtime.Worker;
import io.baton.store.Keyspace;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes snapshots of all that a node holds, and loads them. */
public final class Snapshots {
  private final Settings settings;
  private final Environment environment;
  private final Dataset dataset;
  private final ReplicationStream stream;
  private final Scripting scripting;
  private final ShardState shard;

  /** What a snapshot holds. */
  public enum Scope {
    EVERYTHING,
    FUNCTIONS,
    NOTHING
  }

  public Snapshots(
      Settings settings,
      Environment environment,
      Dataset dataset,
      ReplicationStream stream,
      Scripting scripting,
      ShardState shard) {
    this.settings = settings;
    this.environment = environment;
    this.dataset = dataset;
    this.stream = stream;
    this.scripting = scripting;
    this.shard = shard;
  }

  /** Freezes the data now. Nothing is read until {@link Snapshot#resume}. */
  public Snapshot take(Worker worker, Snapshot.Destination destination) {
    var content =
        new Snapshot.Content(
            dataset.databases().stream().map(Database::keyspace).toList(),
            new SnapshotFields(environment.clock(), dataset, stream, scripting, shard),
            scripting.functions().codes(),
            defect());
    return new Snapshot(settings, dataset.pacing(), dataset.store(), content, worker, destination);
  }

  /** The same for a part, which is that of no place in the stream and so has none of the fields. */
  public Snapshot take(Scope scope, Worker worker, Snapshot.Destination destination) {
    if (scope == Scope.EVERYTHING) {
      return take(worker, destination);
    }
    List<byte[]> libraries = scope == Scope.FUNCTIONS ? scripting.functions().codes() : List.of();
    var content = new Snapshot.Content(List.of(), null, libraries, defect());
    return new Snapshot(settings, dataset.pacing(), dataset.store(), content, worker, destination);
  }

  /** Why the data must not take the place of the node's files just now, or null if it may. */
  public @Nullable String defect() {
    if (dataset.isLoading() || stream.isEmptied()) {
      return "the data was dropped for a full sync";
    }
    return stream.isIncomplete()
        ? "the data has part of a transaction, until the next full sync"
        : null;
  }

  public SnapshotLoad beginLoad() {
    return new SnapshotLoad(dataset, scripting, shard, environment.log());
  }

  public SnapshotTrial beginTrial() {
    return new SnapshotTrial(dataset, beginLoad());
  }

  /**
   * Loads the data file, if there is one. Calls back with its place in the stream, or fails the
   * host.
   */
  public void loadDataFile(Worker worker, Consumer<@Nullable Position> onLoaded) {
    var reader = new DataFileReader(beginLoad(), onLoaded);
    new FileFeed(environment, worker, settings.dataFile(), reader).start(reader::install);
  }

  /** A snapshot of some keys alone, by database. */
  Snapshot takeKeys(List<Keyspace> keys, Worker worker, Snapshot.Destination destination) {
    var content = new Snapshot.Content(keys, null, List.of(), null);
    return new Snapshot(settings, dataset.pacing(), dataset.store(), content, worker, destination);
  }
}
