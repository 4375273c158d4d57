package io.baton.node.snapshot;

import static java.util.Objects.requireNonNull;

import io.baton.node.data.Dataset;
import io.baton.store.Entry;
import io.baton.store.Key;
import io.baton.store.Keyspace;
import io.baton.store.Store;
import io.baton.store.bytes.Bytes;
import io.baton.store.memory.StoreFullException;
import io.baton.store.rdb.RdbException;
import io.baton.store.rdb.RdbReader;
import org.jspecify.annotations.Nullable;

/**
 * Learns whether a snapshot could take the place of the node's data, before that is given up. Each
 * key is loaded, weighed and deleted again, so the trial needs room for only one at a time.
 */
public final class SnapshotTrial implements RdbReader.Target {
  /** Slabs hold about one part in this many more than their blocks. */
  private static final int SLACK_PARTS = 50;

  /** A key may take this much even where the old data has left no room. */
  private static final long ASSURED_BYTES = 1 << 20;

  private final Dataset dataset;
  private final SnapshotLoad load;
  private final RdbReader reader;
  private final long oldBytes;
  private @Nullable Keyspace database;
  private long neededBytes;
  private boolean ended;

  SnapshotTrial(Dataset dataset, SnapshotLoad load) {
    this.dataset = dataset;
    this.load = load;
    this.oldBytes = dataset.store().usedBytes();
    this.reader = new RdbReader(this);
  }

  /**
   * Takes the snapshot's next bytes.
   *
   * @throws RdbException if the snapshot would not load, or would not fit
   */
  public void feed(byte[] bytes, int offset, int length) throws RdbException {
    if (ended) {
      return;
    }
    if (!tryFeed(bytes, offset, length)) {
      // One key does not fit beside the old data, so only its writer knows the snapshot's size.
      neededBytes =
          load.usedBytes() > 0 ? Math.max(neededBytes, load.usedBytes()) : Long.MAX_VALUE / 2;
      close();
    }
    dataset.memory().requireRoomInPlaceOfData(neededBytes + neededBytes / SLACK_PARTS);
  }

  public void close() {
    ended = true;
    reader.close();
    load.discard();
  }

  @Override
  public int slotOf(byte[] bytes, int from, int length) {
    return load.slotOf(bytes, from, length);
  }

  @Override
  public void slotBegins(int slot) throws RdbException {
    load.slotBegins(slot);
  }

  @Override
  public Keyspace database(int index) throws RdbException {
    database = load.database(index);
    return database;
  }

  @Override
  public void aux(String name, Bytes value) throws RdbException {
    // A move's hidden keys come in pieces, and are counted in the size that Baton states.
    if (!name.equals(SnapshotFields.HIDDEN)) {
      load.aux(name, value);
    }
  }

  @Override
  public Store store() {
    return load.store();
  }

  @Override
  public void library(byte[] code) throws RdbException {
    load.library(code);
  }

  @Override
  public void loaded(Key key) {
    Entry entry = requireNonNull(database).find(key);
    if (entry != null) {
      neededBytes += entry.memoryBytes();
      database.delete(key);
    }
  }

  /** Returns false if there was no room. */
  private boolean tryFeed(byte[] bytes, int offset, int length) throws RdbException {
    if (!dataset.reclaimAhead()
        && dataset.store().usedBytes() > oldBytes + ASSURED_BYTES
        && !dataset.memory().fitsOnReplica(0)) {
      return false;
    }
    try {
      reader.feed(bytes, offset, length);
      return true;
    } catch (RdbException e) {
      if (e.getCause() instanceof StoreFullException) {
        return false;
      }
      throw e;
    }
  }
}
