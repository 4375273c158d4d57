package io.baton.node.replication;

import static io.baton.node.config.Directives.DIR;
import static io.baton.node.config.Directives.MAXMEMORY;
import static io.baton.node.config.Directives.REPL_DISKLESS_LOAD;

import io.baton.node.config.Settings;
import io.baton.node.data.Dataset;
import io.baton.node.host.Environment;
import io.baton.node.host.NodePoint;
import io.baton.node.snapshot.SnapshotLoad;
import io.baton.node.stream.Position;
import io.baton.runtime.Worker;
import io.baton.store.rdb.RdbException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Chooses how a replica loads each full sync, and swaps its old data for the new. */
final class SyncLoader {
  /** Old data that is this many times smaller than maxmemory is not worth dropping first. */
  private static final int NEGLIGIBLE_PARTS = 20;

  private final Settings settings;
  private final Environment environment;
  private final Replication replication;
  private final Loader loader;
  private final Dataset dataset;
  private Lack lastLack = Lack.NOTHING;
  private @Nullable Worker worker;
  private @Nullable DiskIntake fromDisk;

  /** What the last attempt failed for, so that the next tries the other way. */
  private enum Lack {
    NOTHING,
    MEMORY,
    DISK
  }

  /**
   * A snapshot that a primary has begun to send.
   *
   * @param keepsOldData whether the old data may have writes that the primary has lost
   */
  record Offer(String replicationId, long offset, boolean keepsOldData, SnapshotFrame frame) {}

  SyncLoader(Settings settings, Environment environment, Replication replication, Loader loader) {
    this.settings = settings;
    this.environment = environment;
    this.replication = replication;
    this.loader = loader;
    this.dataset = loader.dataset();
  }

  /**
   * @param head a load of the snapshot's first bytes
   */
  Intake begin(Offer offer, SnapshotLoad head) throws RdbException {
    // Other servers count memory in their own way, and may need more than Baton does.
    if (head.isFromBaton()) {
      dataset.memory().requireRoomInPlaceOfData(head.usedBytes());
    }

    return switch (settings.get(REPL_DISKLESS_LOAD)) {
      case AUTO -> whicheverFits(offer, head.usedBytes());
      case DISABLED -> fromDisk(offer);
      case ON_EMPTY_DB -> isEmpty() ? fromSocket(offer) : fromDisk(offer);
      case SWAPDB -> fromSocket(offer);
      // Data that may be the only copy is not given up for a transfer that may fail.
      case FLUSH_BEFORE_LOAD ->
          offer.keepsOldData || dataset.isLoading() ? fromDisk(offer) : flushFirst(offer);
    };
  }

  /** Whether the old data is gone, and a whole snapshot is being loaded from disk. */
  boolean isLoadingFromDisk() {
    return fromDisk != null && fromDisk.isLoading();
  }

  /** Only a node that has the whole snapshot may claim its offset, by which others rank it. */
  void dropOldData(Offer offer) {
    environment.log().info("Dropping the old data to load the primary's");
    if (offer.keepsOldData) {
      loader.persistence().droppedKeys().takeAll();
    }
    dataset.setReloading(true);
    replication.emptiedFor(isLoadingFromDisk() ? offer.offset : 0);
    dataset.databases().forEach(dataset::flush);
    environment.host().reached(NodePoint.OLD_DATA_DROPPED);
  }

  void install(Offer offer, SnapshotLoad load) {
    if (offer.keepsOldData) {
      loader.persistence().droppedKeys().takeAll();
    }
    lastLack = Lack.NOTHING;
    dataset.setReloading(false);
    load.install();
    dataset.countReplayedChange();
    replication.restartAt(new Position(offer.replicationId, offer.offset, load.streamDatabase()));
    loader.persistence().dataReplaced();
  }

  void diskLoadEnded() {
    fromDisk = null;
    if (replication.isIncomplete()) {
      replication.emptiedFor(0);
    }
    PrimaryLink primary = replication.primary();
    if (primary != null) {
      primary.resume();
    } else {
      replication.rename(environment.newId());
    }
  }

  void ranOutOfMemory() {
    lastLack = Lack.MEMORY;
  }

  RdbException diskFailed(IOException cause) {
    lastLack = Lack.DISK;
    return new RdbException(
        "cannot write its snapshot to a scratch file in dir: " + cause.getMessage());
  }

  void close() {
    if (fromDisk != null) {
      fromDisk.close();
    }
  }

  /** A snapshot that does not say its size is taken to be as large as the old data. */
  private Intake whicheverFits(Offer offer, long statedBytes) throws RdbException {
    if (isEmpty() || lastLack == Lack.DISK) {
      return fromSocket(offer);
    }
    long oldBytes = dataset.store().usedBytes();
    long newBytes = statedBytes > 0 ? statedBytes : oldBytes;
    long maxmemory = settings.get(MAXMEMORY);
    long limitBytes =
        maxmemory == 0 || oldBytes < maxmemory / NEGLIGIBLE_PARTS ? Long.MAX_VALUE : maxmemory;
    return lastLack == Lack.NOTHING
            && newBytes <= limitBytes - oldBytes
            && dataset.memory().fitsOnReplica(newBytes)
        ? new SocketIntake(this, offer, loader, limitBytes)
        : fromDisk(offer);
  }

  private Intake fromSocket(Offer offer) {
    return new SocketIntake(this, offer, loader, Long.MAX_VALUE);
  }

  private Intake flushFirst(Offer offer) {
    dropOldData(offer);
    return fromSocket(offer);
  }

  private Intake fromDisk(Offer offer) throws RdbException {
    if (worker == null) {
      worker = environment.workers().get();
    }
    try {
      fromDisk =
          new DiskIntake(
              this,
              offer,
              environment,
              loader,
              worker,
              environment.disk().scratch(settings.get(DIR)));
      return fromDisk;
    } catch (IOException e) {
      throw diskFailed(e);
    }
  }

  private boolean isEmpty() {
    return dataset.bySlot().keyCount() == 0;
  }
}
