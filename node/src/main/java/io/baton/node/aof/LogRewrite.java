package io.baton.node.aof;

import static java.util.Objects.requireNonNull;

import io.baton.node.host.Environment;
import io.baton.node.snapshot.DataFileWriter;
import io.baton.node.snapshot.DroppedKeys;
import io.baton.node.snapshot.Snapshot;
import io.baton.node.snapshot.Snapshots;
import io.baton.runtime.Worker;
import io.baton.store.bytes.ByteSink;
import java.io.IOException;
import java.io.SyncFailedException;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to replace the append-only file by a snapshot and the writes that follow it. Until
 * the manifest is swapped those writes go to the old increment as well as the new, so no write
 * waits for the rewrite, and a crash leaves whole files.
 */
final class LogRewrite implements Snapshot.Destination {
  private final Environment environment;
  private final Snapshots snapshots;
  private final DroppedKeys droppedKeys;
  private final AppendOnlyFile owner;
  private final LogFiles files;

  /** A worker of its own, so that no fsync waits behind the snapshot. */
  private final Worker baseWorker;

  /** Set by the log's worker, and read only once it has reported. */
  private LogFiles.@Nullable Draft draft;

  private @Nullable Snapshot snapshot;
  private @Nullable DataFileWriter baseWriter;
  private long baseBytes;
  private boolean ended;

  LogRewrite(
      Environment environment,
      Snapshots snapshots,
      DroppedKeys droppedKeys,
      AppendOnlyFile owner,
      Worker baseWorker) {
    this.environment = environment;
    this.snapshots = snapshots;
    this.droppedKeys = droppedKeys;
    this.owner = owner;
    this.files = owner.files();
    this.baseWorker = baseWorker;
  }

  void start() {
    owner.worker().submit(() -> draft = files.beginRewrite(), this::writeBase, this::failed);
  }

  void cancel() {
    ended = true;
    if (snapshot != null) {
      snapshot.cancel();
      owner.detach(requireNonNull(draft).increment());
      baseWorker.submit(requireNonNull(baseWriter)::discard, owner::tidy, this::cannotTidy);
    }
  }

  @Override
  public void store(ByteSink chunk, boolean last) throws IOException {
    requireNonNull(baseWriter).write(chunk, last);
  }

  @Override
  public void send(ByteSink chunk) {
    baseBytes += chunk.size();
  }

  @Override
  public void finished() {
    droppedKeys.whenSaved(this::swapManifest, this::failed);
  }

  @Override
  public void failed(String cause) {
    if (!ended) {
      cancel();
      owner.rewriteFailed(cause);
    }
  }

  private void failed(IOException cause) {
    if (cause instanceof SyncFailedException && !ended) {
      owner.broken(String.valueOf(cause.getMessage()));
    } else {
      failed(String.valueOf(cause.getMessage()));
    }
  }

  /** The snapshot is of the instant from which the new increment gets the writes. */
  private void writeBase() {
    LogFiles.Draft parts = requireNonNull(draft);
    if (ended || !owner.attach(parts.increment())) {
      owner.close(parts.increment());
      failed("the present increment cannot be written");
      return;
    }
    baseWriter = new DataFileWriter(environment.disk(), files.fileOf(parts.base()));
    snapshot = snapshots.take(baseWorker, this);
    snapshot.resume();
  }

  private void swapManifest() {
    if (!ended) {
      owner
          .worker()
          .submit(() -> files.finishRewrite(requireNonNull(draft)), this::done, this::failed);
    }
  }

  private void done() {
    if (!ended) {
      ended = true;
      owner.rewritten(
          requireNonNull(draft).increment(),
          baseBytes,
          requireNonNull(snapshot).peakRetainedBytes());
    }
  }

  private void cannotTidy(IOException cause) {
    environment.log().warn("Cannot remove a partial base: {}", cause.getMessage());
  }
}
