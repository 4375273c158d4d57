package io.baton.node.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.baton.cluster.model.OpenSlot;
import io.baton.cluster.move.Ledger;
import io.baton.node.data.Database;
import io.baton.node.data.Dataset;
import io.baton.node.script.ScriptFeed;
import io.baton.node.script.Scripting;
import io.baton.node.stream.Position;
import io.baton.node.stream.ReplicationStream;
import io.baton.protocol.KeySlot;
import io.baton.runtime.Clock;
import io.baton.store.bytes.Slice;
import io.baton.store.rdb.RdbAux;
import io.baton.store.shared.Rope;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;

/**
 * What a snapshot holds besides the keys, as RDB's auxiliary fields. Other servers pass over fields
 * that they do not know, so hidden slots travel here and stay hidden from them too.
 */
public final class SnapshotFields implements Iterator<RdbAux>, AutoCloseable {
  /** The version of the fields whose names start with {@code baton-}. It comes before them. */
  static final String FORMAT = "baton-format";

  static final int VERSION = 1;

  /** When the snapshot was taken: Valkey's field, and a finer one. */
  static final String SECONDS = "ctime";

  static final String MILLIS = "baton-time";

  /** Valkey's field. Baton's has only the data, so it tells what loading will take. */
  static final String USED_MEMORY = "used-mem";

  /** The value of {@code cluster-databases}, which gave the keys their slots. */
  public static final String SHARDED_DATABASES = "baton-sharded-databases";

  static final String LEDGER = "baton-ledger";
  static final String HIDDEN = "baton-hidden";
  static final String SCRIPTS = "baton-scripts";

  /** Valkey's field for the slots that CLUSTER SETSLOT has opened. A comma ends each. */
  static final String OPEN_SLOTS = "cluster-slot-states";

  static final String REPLICATION_ID = "repl-id";
  static final String OFFSET = "repl-offset";
  static final String STREAM_DATABASE = "repl-stream-db";

  private static final int PIECE_BYTES = 64 * 1024;

  private final Deque<RdbAux> texts = new ArrayDeque<>();
  private final SlotPieces hidden = new SlotPieces();
  private final Rope pieces = new Rope();
  private final ScriptFeed scripts;
  private final long takenMillis;

  SnapshotFields(
      Clock clock,
      Dataset dataset,
      ReplicationStream stream,
      Scripting scripting,
      ShardState shard) {
    // Scripts need not be frozen: the stream that follows repeats every change to the cache.
    scripts = new ScriptFeed(scripting.cache(), false);
    add(FORMAT, VERSION);
    takenMillis = clock.wallMillis();
    add(SECONDS, takenMillis / 1000);
    add(MILLIS, takenMillis);
    add(USED_MEMORY, Math.max(0, dataset.store().usedBytes() - dataset.store().retainedBytes()));
    Position position = stream.position();
    if (position != null) {
      add(STREAM_DATABASE, position.database());
      add(REPLICATION_ID, position.replicationId());
      add(OFFSET, position.offset());
    }
    Ledger ledger = shard.ledger();
    if (ledger != null) {
      add(SHARDED_DATABASES, dataset.layout().sharded());
      add(LEDGER, ledger.text());
      List<OpenSlot> open = shard.openSlots();
      if (!open.isEmpty()) {
        add(OPEN_SLOTS, open.stream().map(OpenSlot::field).collect(joining(",", "", ",")));
      }
      for (Database database : dataset.hidden()) {
        for (int slot = 0; slot < KeySlot.COUNT && database.keyspace().size() > 0; slot++) {
          hidden.freeze(database, slot);
        }
      }
    }
  }

  @Override
  public boolean hasNext() {
    return !texts.isEmpty() || scripts.hasNext() || !hidden.isEmpty();
  }

  @Override
  public RdbAux next() {
    if (!texts.isEmpty()) {
      return texts.remove();
    }
    if (scripts.hasNext()) {
      return new RdbAux(SCRIPTS, Slice.of(scripts.next()));
    }

    pieces.clear();
    hidden.beginChunk();
    hidden.step(pieces, PIECE_BYTES);
    return new RdbAux(HIDDEN, pieces.slice());
  }

  long takenMillis() {
    return takenMillis;
  }

  long retainedBytes() {
    return hidden.retainedBytes();
  }

  @Override
  public void close() {
    hidden.close();
    pieces.clear();
  }

  private void add(String name, Object value) {
    texts.add(new RdbAux(name, Slice.of(value.toString().getBytes(UTF_8))));
  }
}
