package io.baton.node.snapshot;

import static io.baton.node.config.Directives.APPENDONLY;
import static io.baton.node.config.Directives.SAVE;

import io.baton.node.config.Settings;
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
 * Saves the keys of slots that turn out to be another node's without having moved there. They are
 * usually an outdated copy, but after a mix-up of files they are the only one. Whatever would
 * replace the node's own files waits for this.
 */
public final class DroppedKeys {
  private static final long RETRY_MILLIS = 5000;

  private final Settings settings;
  private final Environment environment;
  private final Dataset dataset;
  private final Snapshots snapshots;
  private final Worker worker;
  private final Deque<Keyspace> unsaved = new ArrayDeque<>();
  private final List<Waiter> waiters = new ArrayList<>();
  private long lastFileMillis;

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
   * Takes these slots out of a keyspace at once, and saves them in the background. A node that is
   * told to keep nothing on disk leaves them to its caller.
   */
  public void take(Keyspace from, SlotSet slots) {
    boolean persists = !settings.get(SAVE).isEmpty() || settings.get(APPENDONLY);
    if (!persists || slots.filter(slot -> from.size(slot) > 0).isEmpty()) {
      return;
    }
    Keyspace taken = dataset.newKeyspace();
    slots.ranges().forEach(range -> from.moveSlots(range.first(), range.last(), taken));
    unsaved.add(taken);
    if (unsaved.size() == 1) {
      saveNext();
    }
  }

  /** Runs one of two actions: at once, unless keys are yet to be saved. */
  public void whenSaved(Runnable onSaved, Consumer<String> onFailed) {
    if (unsaved.isEmpty()) {
      onSaved.run();
    } else {
      waiters.add(new Waiter(onSaved, onFailed));
    }
  }

  private void saveNext() {
    lastFileMillis = Math.max(lastFileMillis + 1, environment.clock().wallMillis());
    Path file = Path.of(settings.dataFile() + ".dropped-" + lastFileMillis);
    snapshots.takeKeys(unsaved.element(), worker, new Attempt(file)).resume();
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
      Keyspace saved = unsaved.remove();
      environment.log().warn("Kept {} keys of other nodes' slots in {}", saved.size(), file);
      saved.clear();
      if (unsaved.isEmpty()) {
        takeWaiters().forEach(waiter -> waiter.onSaved.run());
      } else {
        saveNext();
      }
    }

    @Override
    public void failed(String cause) {
      String failure = "cannot keep the keys of other nodes' slots in " + file + ": " + cause;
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
