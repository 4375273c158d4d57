package io.baton.node.snapshot;

import static io.baton.node.config.Directives.APPENDONLY;
import static io.baton.node.config.Directives.SAVE;

import io.baton.node.config.Settings;
import io.baton.node.data.Database;
import io.baton.node.data.Dataset;
import io.baton.node.host.Environment;
import io.baton.protocol.SlotSet;
import io.baton.runtime.Worker;
import io.baton.store.Keyspace;
import io.baton.store.bytes.ByteSink;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;

/**
 * Saves keys that the node must give up although they may be the only copy: those of slots that
 * turn out to be another node's without having moved there, and those of a replica whose primary
 * has restarted with less. Whatever would replace the node's own files waits for this.
 */
public final class DroppedKeys {
  private static final long RETRY_MILLIS = 5000;

  private final Settings settings;
  private final Environment environment;
  private final Dataset dataset;
  private final Snapshots snapshots;
  private final Worker worker;
  private final Deque<Dropped> unsaved = new ArrayDeque<>();
  private final List<Waiter> waiters = new ArrayList<>();
  private long lastFileMillis;

  /** The keys by database, and the log's words for what they are. */
  private record Dropped(List<Keyspace> databases, String what) {}

  private record Waiter(Runnable onSaved, Consumer<String> onFailed) {}

  public DroppedKeys(
      Settings settings, Environment environment, Dataset dataset, Snapshots snapshots) {
    this.settings = settings;
    this.environment = environment;
    this.dataset = dataset;
    this.snapshots = snapshots;
    this.worker = environment.workers().get();
  }

  /**
   * Takes these slots out of the databases at once, and saves them in the background. A node that
   * is told to keep nothing on disk leaves them to its caller.
   */
  public void take(SlotSet slots) {
    boolean persists = !settings.get(SAVE).isEmpty() || settings.get(APPENDONLY);
    if (!persists || slots.filter(slot -> dataset.bySlot().keyCount(slot) > 0).isEmpty()) {
      return;
    }
    List<Keyspace> taken = new ArrayList<>();
    for (Database from : dataset.databases()) {
      Keyspace to = dataset.newKeyspace();
      slots.ranges().forEach(range -> from.keyspace().moveSlots(range.first(), range.last(), to));
      taken.add(to);
    }
    add(new Dropped(taken, "of other nodes' slots"));
  }

  /**
   * Does the same with all keys, before a full sync from a primary that has lost writes. That holds
   * without persistence too, where no other copy is left at all.
   */
  public void takeAll() {
    if (dataset.bySlot().keyCount() == 0) {
      return;
    }
    List<Keyspace> taken = new ArrayList<>();
    for (Database database : dataset.databases()) {
      taken.add(dataset.newKeyspace());
      dataset.transfer(database.keyspace(), taken.getLast());
    }
    add(new Dropped(taken, "that the primary may lack"));
  }

  /** Runs one of two actions: at once, unless keys are yet to be saved. */
  public void whenSaved(Runnable onSaved, Consumer<String> onFailed) {
    if (unsaved.isEmpty()) {
      onSaved.run();
    } else {
      waiters.add(new Waiter(onSaved, onFailed));
    }
  }

  private void add(Dropped keys) {
    unsaved.add(keys);
    if (unsaved.size() == 1) {
      saveNext();
    }
  }

  private void saveNext() {
    lastFileMillis = Math.max(lastFileMillis + 1, environment.clock().wallMillis());
    Path file = Path.of(settings.dataFile() + ".dropped-" + lastFileMillis);
    snapshots.takeKeys(unsaved.element().databases, worker, new Attempt(file)).resume();
  }

  private List<Waiter> takeWaiters() {
    List<Waiter> taken = List.copyOf(waiters);
    waiters.clear();
    return taken;
  }

  private final class Attempt implements Snapshot.Destination {
    private final Path file;
    private final DataFileWriter writer;

    Attempt(Path file) {
      this.file = file;
      this.writer = new DataFileWriter(environment.disk(), file);
    }

    @Override
    public void store(ByteSink chunk, boolean last) throws IOException {
      writer.write(chunk, last);
    }

    @Override
    public void finished() {
      Dropped saved = unsaved.remove();
      long keys = saved.databases.stream().mapToLong(Keyspace::size).sum();
      environment.log().warn("Kept {} keys {} in {}", keys, saved.what, file);
      saved.databases.forEach(Keyspace::clear);

      if (unsaved.isEmpty()) {
        takeWaiters().forEach(waiter -> waiter.onSaved.run());
      } else {
        saveNext();
      }
    }

    @Override
    public void failed(String cause) {
      String failure =
          "cannot keep the keys " + unsaved.element().what + " in " + file + ": " + cause;
      environment.log().warn("Trying again: {}", failure);
      worker.submit(
          writer::discard,
          () -> {},
          e -> environment.log().warn("Cannot remove a partial save: {}", e.toString()));
      environment.scheduler().schedule(RETRY_MILLIS, DroppedKeys.this::saveNext);
      takeWaiters().forEach(waiter -> waiter.onFailed.accept(failure));
    }
  }
}
