package io.baton.node.snapshot;

import static io.baton.node.config.Directives.SAVE;
import static io.baton.node.config.Directives.STOP_WRITES_ON_BGSAVE_ERROR;

import io.baton.node.config.SavePoint;
import io.baton.node.config.Settings;
import io.baton.node.data.Dataset;
import io.baton.node.host.Environment;
import io.baton.node.host.NodePoint;
import io.baton.runtime.Clock;
import io.baton.runtime.Worker;
import io.baton.store.bytes.ByteSink;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes the data file, one save at a time, when asked to and at the save points. */
public final class Saver {
  private static final long RETRY_MILLIS = 5000;

  private final Settings settings;
  private final Environment environment;
  private final Dataset dataset;
  private final Snapshots snapshots;
  private final DroppedKeys droppedKeys;
  private final Consumer<Runnable> syncLog;
  private final Clock clock;
  private final Worker worker;
  private final List<Waiter> waiting = new ArrayList<>();

  /** The persistent waiters whose save has failed. The next one takes them up. */
  private final List<Waiter> retrying = new ArrayList<>();

  private @Nullable Save running;
  private long savedChanges;
  private long savedAtMillis;
  private long attemptedAtMillis;
  private long saves;
  private @Nullable Long savedSnapshotMillis;
  private SnapshotCost lastCost = SnapshotCost.NONE;
  private boolean failing;
  private Runnable onSnapshotChange = () -> {};

  private record Waiter(Runnable onSaved, Consumer<String> onFailed, boolean persistent) {}

  /**
   * @param syncLog runs an action once the append-only file cannot be older than a snapshot taken
   *     now
   */
  public Saver(
      Settings settings,
      Environment environment,
      Dataset dataset,
      Snapshots snapshots,
      DroppedKeys droppedKeys,
      Consumer<Runnable> syncLog) {
    this.settings = settings;
    this.environment = environment;
    this.dataset = dataset;
    this.snapshots = snapshots;
    this.droppedKeys = droppedKeys;
    this.syncLog = syncLog;
    this.clock = environment.clock();
    this.worker = environment.workers().get();
    this.savedAtMillis = clock.wallMillis();
  }

  public boolean hasSavePoints() {
    return !settings.get(SAVE).isEmpty();
  }

  public boolean isSaving() {
    return running != null || !waiting.isEmpty();
  }

  public SnapshotCost lastCost() {
    return lastCost;
  }

  /** For how long the present save has run, or -1. */
  public long runningSeconds() {
    return running == null ? -1 : (clock.wallMillis() - attemptedAtMillis) / 1000;
  }

  public boolean lastSaveFailed() {
    return failing;
  }

  public boolean stopsWrites() {
    return failing && hasSavePoints() && settings.get(STOP_WRITES_ON_BGSAVE_ERROR);
  }

  public long unsavedChanges() {
    return dataset.changeCount() - savedChanges;
  }

  /** The Unix time of the last successful save, or of start-up. */
  public long lastSaveSeconds() {
    return savedAtMillis / 1000;
  }

  /** The time in the last data file that this process saved. */
  public Optional<Long> savedSnapshotMillis() {
    return Optional.ofNullable(savedSnapshotMillis);
  }

  /** The time in the one that it is writing. */
  public Optional<Long> runningSnapshotMillis() {
    return Optional.ofNullable(running).map(save -> save.snapshot.takenMillis());
  }

  /** Runs an action whenever either of those two times changes. */
  public void onSnapshotChange(Runnable action) {
    onSnapshotChange = action;
  }

  public long saves() {
    return saves;
  }

  /** Saves the data as it is now or later: a save that has begun already does not count. */
  public void save(Runnable onSaved, Consumer<String> onFailed) {
    waiting.add(new Waiter(onSaved, onFailed, /* persistent= */ false));
    startIfWanted();
  }

  /** The same, with only the log to tell how it went. */
  public void save() {
    save(() -> {}, _ -> {});
  }

  /** Stops the running save, if there is one. */
  public void cancel() {
    if (running != null) {
      fail(running.abandon(), "the save was cancelled");
      startIfWanted();
    }
  }

  /** Starts a save in place of the running one, whose waiters it takes over. */
  public void saveAtOnce(Runnable onSaved, Consumer<String> onFailed) {
    if (running != null) {
      waiting.addAll(running.abandon());
    }
    save(onSaved, onFailed);
  }

  /** Whether the data file would bring back what a flush or a full sync has just replaced. */
  public boolean followsReplacedData() {
    return (hasSavePoints() || running != null) && !dataset.isLoading();
  }

  /**
   * Saves data that has just been replaced, in place of a running save of the old. After a failure
   * it goes on trying while there are save points.
   *
   * @param onFailed hears of each failure, before {@code onOver} runs
   */
  public void dataReplaced(Runnable onOver, Consumer<String> onFailed) {
    if (running != null) {
      waiting.addAll(running.abandon());
    }
    waiting.add(new Waiter(onOver, onFailed, /* persistent= */ true));
    // A replica's offset is right only once it has applied all that it has read.
    environment.scheduler().endOfTurn(this::startIfWanted);
  }

  /** Whether a save is under way that SAVE or BGSAVE has to give way to, as it would in Valkey. */
  public boolean isSavingOnRequest() {
    return Stream.concat(waiting.stream(), running == null ? Stream.of() : running.waiters.stream())
        .anyMatch(waiter -> !waiter.persistent);
  }

  public void tick() {
    long now = clock.wallMillis();
    if (!hasSavePoints()) {
      take(retrying).forEach(waiter -> waiter.onSaved.run());
    }
    boolean resting = (failing || !retrying.isEmpty()) && now - attemptedAtMillis < RETRY_MILLIS;
    if (running != null || resting || snapshots.defect() != null) {
      return;
    }
    for (SavePoint point : settings.get(SAVE)) {
      boolean due =
          unsavedChanges() >= point.changes() && now - savedAtMillis > point.seconds() * 1000;
      if (due || stopsWrites() || !retrying.isEmpty()) {
        save();
        return;
      }
    }
  }

  /** Runs its jobs in order with those that write the data file. */
  public Worker worker() {
    return worker;
  }

  public Path file() {
    return settings.dataFile();
  }

  private void startIfWanted() {
    if (dataset.propagation().isInAtomic()) {
      // A snapshot must not hold half of a transaction.
      environment.scheduler().endOfTurn(this::startIfWanted);
    } else if (running == null && !waiting.isEmpty()) {
      attemptedAtMillis = clock.wallMillis();
      environment.host().reached(NodePoint.SAVE_STARTED);
      waiting.addAll(take(retrying));
      running = new Save(take(waiting));
      onSnapshotChange.run();
      running.start();
    }
  }

  private void fail(List<Waiter> waiters, String cause) {
    waiters.stream().filter(Waiter::persistent).forEach(retrying::add);
    waiters.forEach(waiter -> waiter.onFailed.accept(cause));
  }

  private static List<Waiter> take(List<Waiter> waiters) {
    List<Waiter> taken = List.copyOf(waiters);
    waiters.clear();
    return taken;
  }

  private final class Save implements Snapshot.Destination {
    private final DataFileWriter writer = new DataFileWriter(environment.disk(), file());
    private final long changes = dataset.changeCount();
    private final List<Waiter> waiters;
    private final Snapshot snapshot;

    Save(List<Waiter> waiters) {
      this.waiters = waiters;
      this.snapshot = snapshots.take(worker, this);
    }

    void start() {
      syncLog.accept(() -> droppedKeys.whenSaved(snapshot::resume, snapshot::fail));
    }

    @Override
    public void store(ByteSink chunk, boolean last) throws IOException {
      writer.write(chunk, last);
    }

    @Override
    public void finished() {
      running = null;
      failing = false;
      saves++;
      savedChanges = changes;
      savedSnapshotMillis = snapshot.takenMillis();
      onSnapshotChange.run();
      savedAtMillis = clock.wallMillis();
      lastCost =
          new SnapshotCost(
              (savedAtMillis - attemptedAtMillis) / 1000, snapshot.peakRetainedBytes());
      environment.log().info("Saved {} in {} ms", file(), savedAtMillis - attemptedAtMillis);
      environment.host().reached(NodePoint.SAVED);
      waiters.forEach(waiter -> waiter.onSaved.run());
      startIfWanted();
    }

    @Override
    public void failed(String cause) {
      failing = true;
      environment.log().warn("Cannot save {}: {}", file(), cause);
      environment.host().reached(NodePoint.SAVE_FAILED);
      fail(abandon(), cause);
      startIfWanted();
    }

    List<Waiter> abandon() {
      running = null;
      snapshot.cancel();
      worker.submit(
          writer::discard,
          () -> {},
          e -> environment.log().warn("Cannot remove a partial save: {}", e.toString()));
      return waiters;
    }
  }
}
