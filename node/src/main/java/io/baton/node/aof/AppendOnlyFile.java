package io.baton.node.aof;

import static io.baton.node.config.Directives.APPENDDIRNAME;
import static io.baton.node.config.Directives.APPENDFILENAME;
import static io.baton.node.config.Directives.APPENDFSYNC;
import static io.baton.node.config.Directives.APPENDONLY;
import static io.baton.node.config.Directives.DIR;
import static java.util.Objects.requireNonNull;

import io.baton.node.config.Directives;
import io.baton.node.config.FsyncPolicy;
import io.baton.node.config.Settings;
import io.baton.node.data.Dataset;
import io.baton.node.host.Environment;
import io.baton.node.host.NodePoint;
import io.baton.node.snapshot.DroppedKeys;
import io.baton.node.snapshot.ShardState;
import io.baton.node.snapshot.SnapshotCost;
import io.baton.node.snapshot.Snapshots;
import io.baton.node.stream.CommitBarrier;
import io.baton.node.stream.Position;
import io.baton.node.stream.ReplicationStream;
import io.baton.runtime.Clock;
import io.baton.runtime.Worker;
import io.baton.store.shared.RopeSlice;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps every write on disk, in a base that is a snapshot and increments that are commands.
 *
 * <pre>
 * OFF ─→ WITHOUT_BASE ⇄ BUILDING ─→ LIVE
 *             ↑                      │  a full sync, or writes that the disk has lost
 *             └──────────────────────┘
 * </pre>
 */
public final class AppendOnlyFile implements ReplicationStream.Log {
  private enum State {
    OFF,
    /** The files hold older data, or none. Writes are not kept until a rewrite begins. */
    WITHOUT_BASE,
    /** Writes are kept, but count only once the rewrite has written their base. */
    BUILDING,
    LIVE
  }

  /** What a stretch of a client's output waits for. */
  private record Delay(@Nullable LogWriter writer, long batch, boolean outlastsFailure) {}

  private final Environment environment;
  private final Dataset dataset;
  private final ReplicationStream stream;
  private final CommitBarrier commitBarrier;
  private final Snapshots snapshots;
  private final DroppedKeys droppedKeys;
  private final ShardState shard;
  private final Settings settings;
  private final Clock clock;
  private final Worker worker;
  private final Worker baseWorker;
  private final LogFiles files;
  private final RewriteSchedule schedule;
  private final SyncWaiters waiters = new SyncWaiters();
  private final Queue<Runnable> afterRewrite = new ArrayDeque<>();
  private State state = State.OFF;
  private @Nullable LogWriter writer;
  private @Nullable LogRewrite rewrite;

  /** False from CONFIG SET until the first base is written, so that clients do not wait for it. */
  private boolean promised = true;

  private boolean rewriteWanted;
  private long rewrites;
  private SnapshotCost lastCost = SnapshotCost.NONE;
  private long lateSyncs;

  /** The size of the files, less all that the present writer has taken. */
  private long earlierBytes;

  private long bytesAfterRewrite;

  /** How things stood when the running rewrite began. */
  private long rewriteBeganMillis;

  private long bytesBeforeRewrite;
  private String failure = "";

  public AppendOnlyFile(
      Settings settings,
      Environment environment,
      Dataset dataset,
      ReplicationStream stream,
      CommitBarrier commitBarrier,
      Snapshots snapshots,
      DroppedKeys droppedKeys,
      ShardState shard) {
    this.environment = environment;
    this.dataset = dataset;
    this.stream = stream;
    this.commitBarrier = commitBarrier;
    this.snapshots = snapshots;
    this.droppedKeys = droppedKeys;
    this.shard = shard;
    this.settings = settings;
    this.clock = environment.clock();
    this.worker = environment.workers().get();
    this.baseWorker = environment.workers().get();
    this.schedule = new RewriteSchedule(settings, clock);
    this.files =
        new LogFiles(
            environment.disk(),
            settings.get(DIR).resolve(settings.get(APPENDDIRNAME)),
            settings.get(APPENDFILENAME));
  }

  /** Begins to follow the appendonly directive, once the data is loaded. */
  public void start() {
    followDirective();
    settings.onChange(
        APPENDONLY,
        () -> {
          promised = false;
          followDirective();
        });
  }

  @Override
  public void append(int database, RopeSlice commands) {
    if (writer != null) {

      stamped(writer).streamed(stream.id().current(), stream.offset(), database, commands);
    }
  }

  @Override
  public void appendAside(int database, RopeSlice command) {
    if (writer != null) {
      stamped(writer).aside(database, command);
    }
  }

  @Override
  public void effectLost() {
    // Replies to earlier writes may be waiting at the commit barrier.
    write();
    dataReplaced();
  }

  /** Says that a full sync has replaced the data. The files stay until new ones are whole. */
  public void dataReplaced() {
    if (state != State.OFF) {
      stopWriting(State.WITHOUT_BASE);
      schedule.retryAtOnce();
      rewriteIfDue();
    }
  }

  /** Says that a record which only Baton understands has changed which keys there are. */
  public void slotsMoved() {
    schedule.slotsMoved();
    appendAside(0, MoveMarker.command());
  }

  /**
   * Rewrites the files if they have such records, so that other servers can load them, and runs an
   * action once that has succeeded or failed. It would not help while a move is open.
   */
  public void rewriteIfSlotsMoved(Runnable then) {
    if (state != State.LIVE || !schedule.hasMoves() || shard.hasOpenJob()) {
      then.run();
      return;
    }
    afterRewrite.add(then);
    if (rewrite == null || !schedule.coversMoves()) {
      requestRewrite();
    }
  }

  /** Hands the kernel the writes so far. */
  public void write() {
    if (writer != null) {
      writer.write();
    }
  }

  /** Whether the write that ends at this offset of the stream has run, but found the disk full. */
  public boolean hasRefused(long offset) {
    return writer != null && writer.hasRefused(offset);
  }

  /**
   * Whether a reply may have to wait for the disk. While there is no base, a restart would lose a
   * write under any policy, unless a replica has it.
   */
  public boolean guardsReplies() {
    return promised
        && state != State.OFF
        && (settings.get(APPENDFSYNC) == FsyncPolicy.ALWAYS
            || (state != State.LIVE && !stream.hasLiveReplica()));
  }

  /**
   * Notes that the files hold all that a snapshot of this instant does, and runs an action once
   * that is durable or has failed. The next start then knows that the data file is not the newer.
   */
  public void keepAheadOfSnapshot(Runnable then) {
    if (writer != null) {
      writer.edit().noteTime();
    }
    await(then, _ -> then.run());
  }

  /**
   * Keeps back what a client is sent from now on, until all that it may tell of is durable. A
   * reader does not wait for a failing disk, or for a base.
   */
  public void guard(DelayableOutput output, boolean writes) {
    if (writes) {
      waitUnlessWaiting(output, true);
    } else if (state == State.LIVE
        && !requireNonNull(writer).isSynced()
        && !writer.isFailing()
        && !stream.isFollowing()) {
      waitUnlessWaiting(output, false);
    }
  }

  /** Runs an action once all writes so far are durable, however long that takes. */
  public void whenSynced(Runnable action) {
    await(action, null);
  }

  /** Makes all durable before the node stops, with the place from which it can resync. */
  public void finish(Runnable onSynced, Consumer<String> onFailed) {
    Position here = stream.position();
    if (writer != null && here != null && !stream.isEmptied()) {
      writer.edit().mark(here.replicationId(), here.offset(), here.database());
    }
    await(onSynced, onFailed);
  }

  /** BGREWRITEAOF. With appendonly off, the files are written once and not kept up. */
  public void requestRewrite() {
    rewriteWanted = true;
    environment.scheduler().endOfTurn(this::rewriteIfDue);
  }

  public void tick() {
    if (writer != null) {
      writer.tick();
    }
    rewriteIfDue();
    while (!afterRewrite.isEmpty() && !isRewriting()) {
      afterRewrite.remove().run();
    }
  }

  public void close() {
    if (writer != null || rewrite != null) {
      stopWriting(State.OFF);
    }
  }

  public boolean isEnabled() {
    return state != State.OFF;
  }

  public boolean isRewriting() {
    return rewrite != null || rewriteWanted;
  }

  /** How much of the replication stream is durable here, or -1 if none is. */
  public long syncedOffset() {
    return state == State.LIVE ? requireNonNull(writer).syncedOffset() : -1;
  }

  /** Why writes cannot be kept just now, or null if they can. */
  public @Nullable String failure() {
    boolean blocked =
        switch (state) {
          case OFF -> false;
          case WITHOUT_BASE, BUILDING -> schedule.failures() > 0;
          case LIVE -> requireNonNull(writer).isFailing();
        };
    return blocked ? failure : null;
  }

  /** What INFO tells. */
  public record Figures(
      long rewrites,
      int rewriteFailures,
      long bytes,
      long baseBytes,
      long unwrittenBytes,
      SnapshotCost lastCost,
      long rewritingSeconds,
      boolean syncing,
      long lateSyncs) {}

  public Figures figures() {
    long unwritten = writer == null ? 0 : writer.unwrittenBytes();
    return new Figures(
        rewrites,
        schedule.failures(),
        bytes(),
        bytesAfterRewrite,
        unwritten,
        lastCost,
        rewrite == null ? -1 : rewritingSeconds(),
        writer != null && writer.isSyncing(),
        lateSyncs);
  }

  LogFiles files() {
    return files;
  }

  Worker worker() {
    return worker;
  }

  /** Says that the files hold the data as it is now, but cannot be written. */
  void cannotContinue(String cause) {
    state = State.WITHOUT_BASE;
    rewriteFailed(cause);
  }

  /** Says that the files hold the data as it is now, and are open. */
  void continueIn(Increment last, long baseBytes, long loadedBytes) {
    state = State.LIVE;
    writer = newWriter(last);
    earlierBytes = loadedBytes;
    bytesAfterRewrite = baseBytes;
  }

  /** Sends the writes from now on to a rewrite's increment too, unless earlier ones are stuck. */
  boolean attach(Increment increment) {
    if (state == State.WITHOUT_BASE) {
      state = State.BUILDING;
      writer = newWriter(increment);
    } else if (writer != null) {
      writer.write();
      if (writer.isFailing()) {
        return false;
      }
      writer.add(increment);
    }
    bytesBeforeRewrite = writer == null ? 0 : writer.totalBytes();
    if (shard.hasOpenJob()) {
      // The base hides the move's keys from other servers, so another rewrite must follow.
      slotsMoved();
    }
    schedule.began(/* duringMove= */ shard.hasOpenJob());
    return true;
  }

  void detach(Increment increment) {
    if (writer != null) {
      writer.remove(increment);
    } else {
      close(increment);
    }
  }

  void close(Increment increment) {
    worker.submit(
        increment::close,
        () -> {},
        e -> environment.log().warn("Cannot close the append-only file: {}", e.getMessage()));
  }

  /** Deletes unused parts. A rewrite that has begun meanwhile has done that, and has new ones. */
  void tidy() {
    if (rewrite == null) {
      worker.submit(
          files::deleteUnused,
          () -> {},
          e ->
              environment
                  .log()
                  .warn("Cannot remove a part of the append-only file: {}", e.getMessage()));
    }
  }

  /** Whether anyone waits for a batch that is not yet synced. */
  boolean hasWaiters() {
    return writer != null && waiters.awaitsBatchAfter(writer.syncedBatches());
  }

  void synced() {
    if (state == State.LIVE) {
      waiters.releaseUpTo(requireNonNull(writer).syncedBatches());
      stream.synced();
    }
  }

  void writeFailed(String cause) {
    failure = cause;
    // A command may be running, and those who wait may do anything.
    environment.scheduler().endOfTurn(() -> waiters.fail(cause));
  }

  /** The files can no longer be continued, so only a rewrite helps. */
  void broken(String cause) {
    // Replies to the last writes may be waiting at the commit barrier.
    write();
    stopWriting(isEnabled() ? State.WITHOUT_BASE : State.OFF);
    rewriteFailed(cause);
  }

  private void followDirective() {
    if (settings.get(APPENDONLY)) {
      stream.activate();
      if (state == State.OFF) {
        stopWriting(State.WITHOUT_BASE);
        schedule.forgetFailures();
        schedule.retryAtOnce();
        requestRewrite();
      }
    } else if (state != State.OFF) {
      if (writer != null) {
        writer.finish();
      }
      stopWriting(State.OFF);
      waiters.releaseUpTo(Long.MAX_VALUE);
    }
  }

  /** One wait serves all of a client's replies that depend on the same batch. */
  private void waitUnlessWaiting(DelayableOutput output, boolean writes) {
    long batch = writer == null ? 0 : writer.openBatch();
    Delay delay = new Delay(writer, batch, writes);
    if (!output.isDelayedFor(delay)) {
      Runnable release = output.delay(delay);
      await(release, writes ? null : _ -> release.run());
    }
  }

  private void await(Runnable onSynced, @Nullable Consumer<String> onFailed) {
    if (state == State.OFF) {
      onSynced.run();
    } else if (writer == null) {
      waiters.add(0, onSynced, onFailed);
    } else {
      waiters.add(writer.openBatch(), onSynced, onFailed);
      writer.flushSoon();
    }
  }

  private AofEncoder stamped(LogWriter open) {
    AofEncoder encoder = open.edit();
    if (settings.get(Directives.AOF_TIMESTAMP_ENABLED)) {
      encoder.stamp();
    }
    return encoder;
  }

  private LogWriter newWriter(Increment increment) {
    return new LogWriter(settings, environment, dataset, stream, commitBarrier, this, increment);
  }

  private long bytes() {
    return earlierBytes + (writer == null ? 0 : writer.totalBytes());
  }

  private void rewriteIfDue() {
    if (rewrite != null || snapshots.defect() != null || dataset.propagation().isInAtomic()) {
      return;
    }
    if (rewriteWanted || (schedule.mayRetry() && needsRewrite())) {
      beginRewrite();
    }
  }

  private boolean needsRewrite() {
    if (state != State.LIVE) {
      return state == State.WITHOUT_BASE;
    }
    boolean grown = schedule.hasGrown(bytes(), bytesAfterRewrite);
    boolean moved = schedule.isCalmAfterMoves() && !shard.hasOpenJob();
    return (grown || moved) && failure() == null;
  }

  private void beginRewrite() {
    rewriteWanted = false;
    rewriteBeganMillis = clock.millis();
    rewrite = new LogRewrite(environment, snapshots, droppedKeys, this, baseWorker);
    rewrite.start();
  }

  private long rewritingSeconds() {
    return (clock.millis() - rewriteBeganMillis) / 1000;
  }

  void syncIsLate() {
    lateSyncs++;
  }

  void rewritten(Increment increment, long baseBytes, long retainedBytes) {
    lastCost = new SnapshotCost(rewritingSeconds(), retainedBytes);
    environment
        .log()
        .info("Rewrote the append-only file in {} ms", clock.millis() - rewriteBeganMillis);
    environment.host().reached(NodePoint.AOF_REWRITTEN);
    rewrite = null;
    if (writer != null) {
      writer.keepOnly(increment);
    } else {
      close(increment);
    }
    tidy();
    schedule.succeeded();
    earlierBytes = baseBytes - bytesBeforeRewrite;
    rewrites++;
    bytesAfterRewrite = bytes();
    if (state == State.OFF) {
      stopWriting(State.OFF);
    } else {
      state = State.LIVE;
      promised = true;
      synced();
    }
  }

  void rewriteFailed(String cause) {
    environment.log().warn("Cannot rewrite the append-only file: {}", cause);
    environment.host().reached(NodePoint.AOF_REWRITE_FAILED);
    rewrite = null;
    schedule.failed(/* backOff= */ state == State.LIVE);
    if (state != State.LIVE) {
      stopWriting(state == State.OFF ? State.OFF : State.WITHOUT_BASE);
      writeFailed(cause);
    }
  }

  private void stopWriting(State next) {
    state = next;
    if (rewrite != null) {
      rewrite.cancel();
      rewrite = null;
    }
    if (writer != null) {
      writer.abandon();
      writer = null;
    }
    earlierBytes = 0;
    waiters.moveToBase();
  }
}
