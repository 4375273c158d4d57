package io.baton.node.aof;

import static io.baton.node.config.Directives.APPENDFSYNC;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.baton.node.config.FsyncPolicy;
import io.baton.node.config.Settings;
import io.baton.node.data.Dataset;
import io.baton.node.data.Holds.Hold;
import io.baton.node.host.Environment;
import io.baton.node.host.NodePoint;
import io.baton.node.stats.LatencyEvent;
import io.baton.node.stream.CommitBarrier;
import io.baton.node.stream.ReplicationStream;
import io.baton.protocol.SlotSet;
import io.baton.runtime.Clock;
import io.baton.store.shared.Spool;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes an unbroken run of commands. The node's thread writes them once a turn, and a worker syncs
 * them. What is written during one fsync forms the batch of the next, so any number of clients
 * share it.
 */
final class LogWriter {
  private static final long SYNC_PERIOD_MILLIS = 1000;
  private static final long RETRY_MILLIS = 500;

  /** Under everysec, writes wait once one is this old and not durable: 2 s, less two ticks. */
  private static final long MAX_UNSYNCED_MILLIS = 1900;

  /** A primary's stream goes on while the disk refuses it. Past this, the run is given up. */
  private static final long MAX_UNWRITTEN_BYTES = 256L << 20;

  private static final long NEVER = Long.MAX_VALUE;

  private final Settings settings;
  private final Environment environment;
  private final Dataset dataset;
  private final ReplicationStream stream;
  private final CommitBarrier commitBarrier;
  private final AppendOnlyFile owner;
  private final Clock clock;
  private final AofEncoder encoder;
  private final Runnable endOfTurn = this::endOfTurn;

  /** Two during a rewrite: the one that the manifest lists, and the one that it will list. */
  private final List<Increment> increments = new ArrayList<>();

  private @Nullable Hold hold;
  private long writtenBytes;
  private long writtenOffset;
  private long begunBatches;
  private long syncedBatches;
  private long syncedBytes;
  private long syncedOffset = -1;
  private long syncBeganMillis;

  /** When the first bytes were written of the batch that is being synced, and of the next. */
  private long syncingSinceMillis = NEVER;

  private long openSinceMillis = NEVER;

  /** Where the stream stood at the first of the present failures. */
  private long refusedOffset;

  private long failedMillis;
  private boolean turnScheduled;
  private boolean syncing;
  private boolean failing;
  private boolean abandoned;

  LogWriter(
      Settings settings,
      Environment environment,
      Dataset dataset,
      ReplicationStream stream,
      CommitBarrier commitBarrier,
      AppendOnlyFile owner,
      Increment increment) {
    this.settings = settings;
    this.environment = environment;
    this.dataset = dataset;
    this.stream = stream;
    this.commitBarrier = commitBarrier;
    this.owner = owner;
    this.clock = environment.clock();
    this.encoder = new AofEncoder(clock, dataset.store());
    increments.add(increment);
  }

  /** The transcript, for adding to it. */
  AofEncoder edit() {
    encoder.setInTransaction(dataset.propagation().hasWrittenInAtomic());
    commitBarrier.raise();
    flushSoon();
    return encoder;
  }

  /** The number of the batch that the next write joins. */
  long openBatch() {
    return begunBatches + 1;
  }

  long syncedBatches() {
    return syncedBatches;
  }

  /** How much of the replication stream is durable. */
  long syncedOffset() {
    return isSynced() ? stream.offset() : syncedOffset;
  }

  boolean isSynced() {
    return syncedBytes == totalBytes();
  }

  boolean isSyncing() {
    return syncing;
  }

  boolean isFailing() {
    return failing;
  }

  /** Whether the write that ends at this offset was among those that first met a failing disk. */
  boolean hasRefused(long offset) {
    return failing && offset > writtenOffset && offset <= refusedOffset;
  }

  long totalBytes() {
    return writtenBytes + encoder.size();
  }

  long unwrittenBytes() {
    return encoder.size();
  }

  void flushSoon() {
    if (!turnScheduled) {
      turnScheduled = true;
      environment.scheduler().endOfTurn(endOfTurn);
    }
  }

  /** Hands the kernel all but an open transaction, or keeps it for another attempt. */
  void write() {
    if (failing && clock.millis() - failedMillis < RETRY_MILLIS) {
      return;
    }
    if (!dataset.propagation().hasWrittenInAtomic()) {
      encoder.setInTransaction(false);
    }
    Spool sealed = encoder.seal();
    long length = sealed.bytes();
    if (length == 0) {
      return;
    }
    long began = dataset.latency().begin();
    try {
      for (Increment increment : increments) {
        increment.write(sealed);
      }
    } catch (IOException e) {
      writeFailed(String.valueOf(e.getMessage()));
      return;
    }
    dataset.latency().end(LatencyEvent.AOF_WRITE, began);
    increments.forEach(increment -> increment.confirm(length));
    sealed.clear();
    writtenBytes += length;
    writtenOffset = encoder.size() == 0 ? stream.offset() : writtenOffset;
    openSinceMillis = openSinceMillis == NEVER ? clock.millis() : openSinceMillis;
    if (failing) {
      failing = false;
      environment.log().info("The append-only file is being written again");
    }
  }

  /** Writes to one more file from now on. Nothing may be unwritten. */
  void add(Increment increment) {
    increments.add(increment);
    encoder.beginFile();
  }

  /** Stops writing to a file, and closes it. */
  void remove(Increment increment) {
    if (increments.remove(increment)) {
      owner.close(increment);
    }
  }

  void keepOnly(Increment kept) {
    List.copyOf(increments).stream().filter(other -> !other.equals(kept)).forEach(this::remove);
  }

  /** Writes and syncs all there is, without waiting for a sync that is under way. */
  void finish() {
    write();
    sync();
  }

  void tick() {
    if (failing && encoder.size() > MAX_UNWRITTEN_BYTES) {
      owner.broken("the disk is more than 256 MB behind");
      return;
    }
    flush();
    reviewHold();
  }

  /** Ends the run, and closes its files. Its owner hears nothing more. */
  void abandon() {
    abandoned = true;
    encoder.clear();
    List.copyOf(increments).forEach(this::remove);
    reviewHold();
  }

  private void endOfTurn() {
    turnScheduled = false;
    flush();
  }

  private void flush() {
    if (abandoned || dataset.propagation().isInAtomic()) {
      return;
    }
    refusedOffset = Math.min(refusedOffset, stream.offset());
    write();
    if (syncing || failing) {
      return;
    }
    if (!isSynced() && isSyncDue()) {
      sync();
    } else if (isSynced() && owner.hasWaiters()) {
      syncedBatches = ++begunBatches;
      owner.synced();
    }
  }

  private boolean isSyncDue() {
    return owner.hasWaiters()
        || switch (settings.get(APPENDFSYNC)) {
          case ALWAYS -> true;
          case EVERYSEC -> clock.millis() - syncBeganMillis >= SYNC_PERIOD_MILLIS;
          case NO -> false;
        };
  }

  private void sync() {
    Batch batch = new Batch(++begunBatches, writtenBytes, stream.offset());
    List<Increment> files = List.copyOf(increments);
    syncing = true;
    syncBeganMillis = clock.millis();
    syncingSinceMillis = openSinceMillis;
    openSinceMillis = NEVER;
    owner.worker().submit(() -> syncAll(files), () -> synced(batch), this::syncFailed);
  }

  private static void syncAll(List<Increment> files) throws IOException {
    for (Increment file : files) {
      file.sync();
    }
  }

  private void synced(Batch batch) {
    if (!abandoned) {
      syncing = false;
      syncingSinceMillis = NEVER;
      if (settings.get(APPENDFSYNC) == FsyncPolicy.ALWAYS) {
        dataset
            .latency()
            .record(
                LatencyEvent.AOF_FSYNC_ALWAYS,
                MILLISECONDS.toNanos(clock.millis() - syncBeganMillis));
      }
      syncedBatches = batch.number;
      syncedBytes = batch.endBytes;
      syncedOffset = batch.offset;
      reviewHold();
      flushSoon();
      owner.synced();
    }
  }

  private void syncFailed(IOException cause) {
    if (!abandoned) {
      owner.broken(String.valueOf(cause.getMessage()));
    }
  }

  private void writeFailed(String cause) {
    if (!failing) {
      environment.log().warn("Cannot write the append-only file, trying again: {}", cause);
      environment.host().reached(NodePoint.AOF_WRITE_FAILED);
      // The transaction that is running belongs to them, and its end is not known yet.
      refusedOffset = dataset.propagation().isInAtomic() ? Long.MAX_VALUE : stream.offset();
    }
    failing = true;
    failedMillis = clock.millis();
    owner.writeFailed(cause);
  }

  /** Bounds what a power cut can take while the disk is slow. Reads go on. */
  private void reviewHold() {
    boolean behind =
        !abandoned
            && !failing
            && settings.get(APPENDFSYNC) == FsyncPolicy.EVERYSEC
            && Math.min(syncingSinceMillis, openSinceMillis)
                <= clock.millis() - MAX_UNSYNCED_MILLIS;
    if (behind && hold == null) {
      environment.log().warn("Writes wait for the disk: an fsync of the append-only file is slow");
      hold = dataset.holds().place(SlotSet.ALL);
      owner.syncIsLate();
    } else if (!behind && hold != null) {
      hold.release();
      hold = null;
    }
  }

  private record Batch(long number, long endBytes, long offset) {}
}
