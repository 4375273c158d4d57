package io.baton.node.role;

import static io.baton.node.config.Directives.REPLICAOF;

import io.baton.node.config.Settings;
import io.baton.node.data.Holds;
import io.baton.node.host.Environment;
import io.baton.node.replication.Replication;
import io.baton.node.snapshot.Saver;
import io.baton.node.stream.Position;
import io.baton.node.sync.SyncMode;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Puts together what drives the role of a node that is in no cluster. */
public final class Standalone {
  private final Settings settings;
  private final Group group;
  private final GroupMonitor monitor;
  private final Switchovers switchovers;
  private final PairNotes notes;
  private final PairRecovery pair;

  /** A group file or pair file that cannot be read, is damaged, or is of a newer release. */
  public static final class BadFileException extends Exception {
    private BadFileException(Path file, Exception cause) {
      super(file + ": " + (cause instanceof IOException ? cause : cause.getMessage()), cause);
    }
  }

  public Standalone(
      RoleState state,
      Settings settings,
      Environment environment,
      Replication replication,
      Holds holds,
      Saver saver,
      SyncMode sync,
      RoleHost host) {
    this.settings = settings;
    group = new Group(state, settings, environment, replication, sync, host.runId());
    switchovers = new Switchovers(group, state, settings, environment, replication, holds, host);
    monitor = new GroupMonitor(group, switchovers, environment, replication, host);
    notes = new PairNotes(settings, environment, replication, saver, host);
    pair = new PairRecovery(state, notes, environment, replication, saver, host);
    saver.onSnapshotChange(this::reviewPair);
  }

  public Group group() {
    return group;
  }

  public Switchovers switchovers() {
    return switchovers;
  }

  GroupMonitor monitor() {
    return monitor;
  }

  public PairNotes pairNotes() {
    return notes;
  }

  public Elector elector() {
    return new ControllerElector(group, monitor, switchovers);
  }

  public void load() throws BadFileException {
    Path file = group.file();
    try {
      group.load();
      file = notes.file();
      notes.load();
    } catch (IOException | IllegalArgumentException e) {
      throw new BadFileException(file, e);
    }
  }

  /** Takes the role that the node had, and runs an action once it may let clients in. */
  public void start(@Nullable Position loaded, Runnable then) {
    if (isPlainPrimary()) {
      pair.lead(loaded, then);
    } else {
      group.start(loaded);
      then.run();
    }
  }

  public void tick() {
    reviewPair();
    monitor.tick();
  }

  private void reviewPair() {
    notes.review(isPlainPrimary());
  }

  private boolean isPlainPrimary() {
    return !group.isMember() && settings.get(REPLICAOF).isEmpty();
  }
}
