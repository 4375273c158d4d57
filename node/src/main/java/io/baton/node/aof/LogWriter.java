package io.baton.node.aof;

import static io.baton.node.config.Directives.APPENDFSYNC;

import io.baton.node.Node;
import io.baton.node.config.FsyncPolicy;
import io.baton.node.data.Holds.Hold;
import io.baton.protocol.SlotSet;
import io.baton.protocol.runtime.Clock;
import io.baton.store.ByteSink;
import java.io.IOException;
import java.io.SyncFailedException;
import org.jspecify.annotations.Nullable;

/**
 * Carries an unbroken run of writes to the worker. What arrives while the disk is busy leaves as
 * one batch, so any number of clients share one fsync.
 */
final class LogWriter {
  private static final long LINGER_MILLIS = 1;
  private static final long SYNC_PERIOD_MILLIS = 1000;
  private static final long RETRY_MILLIS = 500;
  private static final int RETAINED_BUFFER_BYTES = 4 << 20;

  /** Past this many unwritten bytes, clients' writes wait for the disk. */
  private static final long HOLD_BYTES = 32L << 20;

  /** A primary's stream cannot wait. Past this many, the run is given up. */
  private static final long MAX_BYTES = 256L << 20;

  private final Node node;
  private final AppendOnlyFile owner;
  private final Clock clock;
  private final Transcript transcript = new Transcript();
  private final Runnable flush = this::flush;
  private @Nullable ByteSink spare;
  private @Nullable Hold hold;
  private long sealedBatches;
  private long syncedBatches;
  private long syncedOffset = -1;
  private long sealedBytes;
  private long writtenBytes;
  private long syncedBytes;
  private long syncedMillis;
  private long failedMillis;
  private int jobs;
  private boolean flushScheduled;
  private boolean failing;
  private boolean abandoned;

  LogWriter(Node node, AppendOnlyFile owner) {
    this.node = node;
    this.owner = owner;
    this.clock = node.environment().clock();
  }

  /** The transcript, for adding to it. */
  Transcript edit() {
    flushSoon();
    return transcript;
  }

  /** The number of the batch that the next write joins. */
  long openBatch() {
    return sealedBatches + 1;
  }

  long syncedBatches() {
    return syncedBatches;
  }

  /** How much of the replication stream is durable. */
  long syncedOffset() {
    return isSynced() ? node.replication().offset() : syncedOffset;
  }

  boolean isSynced() {
    return syncedBytes == totalBytes();
  }

  boolean isFailing() {
    return failing;
  }

  long totalBytes() {
    return sealedBytes + transcript.size();
  }

  long unwrittenBytes() {
    return totalBytes() - writtenBytes;
  }

  /** Unless someone waits, a moment's delay saves waking the worker for every command. */
  void flushSoon() {
    if (!flushScheduled && jobs == 0) {
      flushScheduled = true;
      if (isUrgent()) {
        node.environment().scheduler().endOfTurn(flush);
      } else {
        node.environment().scheduler().schedule(LINGER_MILLIS, flush);
      }
    }
  }

  /** Gives the worker all there is, so that a job which follows may begin another file. */
  void endFile() {
    submit(/* sync= */ true);
    transcript.beginFile();
  }

  void tick() {
    if (jobs > 0 || failing) {
      if (transcript.size() + (failing ? sealedBytes - writtenBytes : 0) > MAX_BYTES) {
        owner.broken("the disk is more than 256 MB behind");
        return;
      }
      if (unwrittenBytes() > HOLD_BYTES && hold == null && !failing) {
        hold = node.dataset().holds().place(SlotSet.ALL);
      }
    }
    flush();
  }

  /** Ends the run. Its owner hears nothing more. */
  void abandon() {
    abandoned = true;
    releaseHold();
  }

  private boolean isUrgent() {
    return owner.hasWaiters() || node.settings().get(APPENDFSYNC) == FsyncPolicy.ALWAYS;
  }

  private void flush() {
    flushScheduled = false;
    if (abandoned
        || jobs > 0
        || node.dataset().effects().isInAtomic()
        || (failing && clock.millis() - failedMillis < RETRY_MILLIS)) {
      return;
    }
    boolean sync =
        isUrgent()
            || (node.settings().get(APPENDFSYNC) == FsyncPolicy.EVERYSEC
                && clock.millis() - syncedMillis >= SYNC_PERIOD_MILLIS);
    if (failing || unwrittenBytes() > 0 || (sync && !isSynced())) {
      submit(sync);
    } else if (isSynced() && owner.hasWaiters()) {
      syncedBatches = ++sealedBatches;
      owner.synced();
    }
  }

  private void submit(boolean sync) {
    ByteSink bytes = transcript.swap(spare == null ? new ByteSink() : spare);
    spare = null;
    sealedBytes += bytes.size();
    Batch batch = new Batch(++sealedBatches, bytes, sealedBytes, node.replication().offset(), sync);
    syncedMillis = sync ? clock.millis() : syncedMillis;
    jobs++;
    LogFiles files = owner.files();
    owner.worker().submit(() -> files.append(bytes, sync), () -> written(batch), this::failed);
  }

  private void written(Batch batch) {
    jobs--;
    if (abandoned) {
      return;
    }
    if (failing) {
      failing = false;
      node.log().info("The append-only file is being written again");
    }
    writtenBytes = batch.endBytes;
    if (batch.bytes.array().length <= RETAINED_BUFFER_BYTES) {
      spare = batch.bytes;
      spare.clear();
    }
    if (unwrittenBytes() <= HOLD_BYTES) {
      releaseHold();
    }
    if (batch.sync) {
      syncedBatches = batch.number;
      syncedBytes = batch.endBytes;
      syncedOffset = batch.offset;
      owner.synced();
    }
    if (transcript.size() > 0 || owner.hasWaiters()) {
      flushSoon();
    }
  }

  private void failed(IOException cause) {
    jobs--;
    if (abandoned) {
      return;
    }
    if (cause instanceof SyncFailedException) {
      owner.broken(String.valueOf(cause.getMessage()));
      return;
    }
    if (!failing) {
      node.log().warn("Cannot write the append-only file, trying again: {}", cause.getMessage());
    }
    failing = true;
    failedMillis = clock.millis();
    releaseHold();
    owner.writeFailed(String.valueOf(cause.getMessage()));
  }

  private void releaseHold() {
    if (hold != null) {
      hold.release();
      hold = null;
    }
  }

  private record Batch(long number, ByteSink bytes, long endBytes, long offset, boolean sync) {}
}
