package io.baton.node.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.cluster.model.OpenSlot;
import io.baton.cluster.move.Ledger;
import io.baton.node.call.CommandException;
import io.baton.node.data.Database;
import io.baton.node.data.Dataset;
import io.baton.node.script.Functions;
import io.baton.node.script.LuaText;
import io.baton.node.script.ScriptCache;
import io.baton.node.script.ScriptFeed;
import io.baton.node.script.Scripting;
import io.baton.node.stream.Position;
import io.baton.protocol.SlotSet;
import io.baton.protocol.peer.DatabaseLayout;
import io.baton.protocol.resp.ProtocolException;
import io.baton.store.Keyspace;
import io.baton.store.Store;
import io.baton.store.bytes.Bytes;
import io.baton.store.rdb.PieceReader;
import io.baton.store.rdb.RdbException;
import io.baton.store.rdb.RdbReader;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/**
 * A snapshot on its way in. It is built beside the node's data and takes its place only when whole,
 * so a damaged file or a broken transfer changes nothing.
 */
public final class SnapshotLoad implements RdbReader.Target {
  private static final int MAX_NAMED_MODULES = 32;

  private final ShardState shard;
  private final Dataset dataset;
  private final Scripting scripting;
  private final Functions functions;
  private final ScriptCache scripts;
  private final List<Keyspace> keyspaces;
  private final List<Keyspace> hidden;
  private final RdbReader reader;
  private final PieceReader pieces;
  private final Logger log;
  private final Set<String> skippedModules = new TreeSet<>();
  private Database reading;

  /** Null unless the snapshot is of a Baton cluster's node. */
  private @Nullable DatabaseLayout layout;

  private Ledger ledger = new Ledger();
  private List<OpenSlot> openSlots = List.of();
  private @Nullable String replicationId;
  private long offset;
  private int streamDatabase;
  private boolean fromBaton;
  private long usedBytes;

  SnapshotLoad(Dataset dataset, Scripting scripting, ShardState shard, Logger log) {
    this.log = log;
    this.shard = shard;
    this.scripting = scripting;
    this.functions = scripting.newFunctions();
    this.scripts = scripting.newCache();
    this.dataset = dataset;
    this.keyspaces = dataset.databases().stream().map(_ -> dataset.newKeyspace()).toList();
    this.hidden = dataset.hidden().stream().map(_ -> dataset.newKeyspace()).toList();
    this.reading = dataset.databases().getFirst();
    this.pieces = new PieceReader(dataset, this::hiddenOf);
    this.reader = new RdbReader(this);
  }

  /** Takes the snapshot's bytes. */
  public RdbReader reader() {
    return reader;
  }

  /** Replaces the node's data. The old data is freed in steps. */
  public void install() {
    for (int index = 0; index < keyspaces.size(); index++) {
      dataset.transfer(keyspaces.get(index), dataset.databases().get(index).keyspace());
      dataset.transfer(hidden.get(index), dataset.hidden().get(index).keyspace());
    }
    dataset.databases().forEach(database -> database.replaced(SlotSet.ALL));
    dataset.snapshotInstalled();

    scripting.replaceFunctions(functions);
    scripting.install(scripts);
    shard.install(ledger, openSlots);
    if (!skippedModules.isEmpty()) {
      log.warn(
          "The snapshot has no keys of the modules {}. Their own state, such as definitions of"
              + " indexes, is left out",
          skippedModules);
    }
  }

  public void discard() {
    reader.close();
    keyspaces.forEach(Keyspace::clear);
    hidden.forEach(Keyspace::clear);
  }

  /** Where in a replication stream the snapshot was taken, if its node had one. */
  public @Nullable Position position() {
    return replicationId == null ? null : new Position(replicationId, offset, streamDatabase);
  }

  /** The memory that the data took where the snapshot was made, or 0 if that is not said. */
  public long usedBytes() {
    return usedBytes;
  }

  public boolean isFromBaton() {
    return fromBaton;
  }

  public int streamDatabase() {
    return streamDatabase;
  }

  @Override
  public int slotOf(byte[] bytes, int from, int length) {
    return reading.slotOf(bytes, from, length);
  }

  @Override
  public Keyspace database(int index) throws RdbException {
    // Only from cluster to cluster must the keys keep their slots.
    DatabaseLayout written = layout != null && dataset.hasSlots() ? layout : dataset.layout();
    reading = dataset.databases().get(dataset.matching(index, written.isWhole(index)));
    return keyspaces.get(index);
  }

  /** Valkey's clusters shard all their databases. */
  @Override
  public void slotBegins(int slot) throws RdbException {
    if (!fromBaton) {
      dataset.matching(reading.index(), /* whole= */ false);
    }
  }

  @Override
  public void aux(String name, Bytes value) throws RdbException {
    if (name.equals(SnapshotFields.HIDDEN)) {
      pieces.apply(value, hidden.getFirst());
      return;
    }
    try {
      if (name.equals(SnapshotFields.SCRIPTS)) {
        ScriptFeed.apply(ByteBuffer.wrap(value.toArray()), scripts);
      } else {
        readField(name, new String(value.toArray(), UTF_8));
      }
    } catch (IllegalArgumentException | ProtocolException e) {
      throw new RdbException("its field " + name + " is damaged");
    }
  }

  @Override
  public void moduleSkipped(String module) {
    if (skippedModules.size() < MAX_NAMED_MODULES) {
      skippedModules.add(module);
    }
  }

  @Override
  public Store store() {
    return dataset.store();
  }

  @Override
  public void library(byte[] code) throws RdbException {
    try {
      functions.load(List.of(LuaText.of(code)), false);
    } catch (CommandException e) {
      throw new RdbException(
          "a library does not load: " + e.reply().lines().findFirst().orElse(""));
    }
  }

  private PieceReader.Destination hiddenOf(int index, boolean whole) throws RdbException {
    // A standalone node serves none of this, but may well be started on a cluster node's file.
    int found = dataset.matching(index, whole && dataset.hasSlots());
    return new PieceReader.Destination(hidden.get(found), dataset.hidden().get(found));
  }

  private void readField(String name, String text) throws RdbException {
    switch (name) {
      case SnapshotFields.USED_MEMORY -> usedBytes = Long.parseLong(text);
      case SnapshotFields.FORMAT -> {
        fromBaton = true;
        if (Integer.parseInt(text) > SnapshotFields.VERSION) {
          throw new RdbException("a newer Baton wrote it, in format " + text);
        }
      }
      case SnapshotFields.SHARDED_DATABASES -> layout = new DatabaseLayout(Integer.parseInt(text));
      case SnapshotFields.LEDGER -> ledger = Ledger.parse(text);
      case SnapshotFields.OPEN_SLOTS ->
          openSlots =
              Stream.of(text.split(",", -1))
                  .filter(field -> !field.isEmpty())
                  .map(OpenSlot::parseField)
                  .toList();
      case SnapshotFields.REPLICATION_ID -> replicationId = text;
      case SnapshotFields.OFFSET -> offset = Long.parseLong(text);
      case SnapshotFields.STREAM_DATABASE -> {
        streamDatabase = Math.max(0, Integer.parseInt(text));
        dataset.matching(streamDatabase, dataset.layout().isWhole(streamDatabase));
      }
      default -> {}
    }
  }
}
