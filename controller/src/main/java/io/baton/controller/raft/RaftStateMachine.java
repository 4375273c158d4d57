package io.baton.controller.raft;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.baton.controller.model.Entry;
import io.baton.controller.model.Json;
import io.baton.controller.model.State;
import io.baton.net.PrivateFiles;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.storage.FileInfo;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.StateMachineStorage;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.statemachine.impl.SimpleStateMachineStorage;
import org.apache.ratis.statemachine.impl.SingleFileSnapshotInfo;
import org.apache.ratis.util.LifeCycle;
import org.apache.ratis.util.MD5FileUtil;

/**
 * Applies committed entries to the state, on a thread of Ratis's. A snapshot is the whole state.
 */
final class RaftStateMachine extends BaseStateMachine {
  private final SimpleStateMachineStorage storage = new SimpleStateMachineStorage();
  private final Consumer<String> onFailure;
  private volatile State state = State.EMPTY;

  RaftStateMachine(Consumer<String> onFailure) {
    this.onFailure = onFailure;
  }

  State state() {
    return state;
  }

  @Override
  public void initialize(RaftServer server, RaftGroupId group, RaftStorage raftStorage)
      throws IOException {
    super.initialize(server, group, raftStorage);
    storage.init(raftStorage);
    reinitialize();
  }

  /** Ratis does this, and then {@link #reinitialize}, to install the leader's snapshot. */
  @Override
  public void pause() {
    if (getLifeCycle().compareAndTransition(LifeCycle.State.RUNNING, LifeCycle.State.PAUSING)) {
      getLifeCycle().transition(LifeCycle.State.PAUSED);
    }
  }

  @Override
  public void reinitialize() throws IOException {
    getLifeCycle().transition(LifeCycle.State.STARTING);
    SingleFileSnapshotInfo snapshot = storage.loadLatestSnapshot();
    if (snapshot != null) {
      Path file = snapshot.getFile().getPath();
      try {
        state = Json.readStored(Files.readAllBytes(file), State.class);
        if (snapshot.hasMd5()) {
          MD5FileUtil.verifySavedMD5(file.toFile(), MD5FileUtil.computeMd5ForFile(file.toFile()));
        }
      } catch (IOException e) {
        throw new IOException("cannot use the snapshot " + file + ": " + e.getMessage());
      }
      setLastAppliedTermIndex(snapshot.getTermIndex());
    }
    getLifeCycle().transition(LifeCycle.State.RUNNING);
  }

  @Override
  public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
    LogEntryProto entry = transaction.getLogEntry();
    try {
      state =
          state.apply(
              Json.readStored(
                  entry.getStateMachineLogEntry().getLogData().toByteArray(), Entry.class));
    } catch (IOException e) {
      onFailure.accept("cannot use entry " + entry.getIndex() + " of the log: " + e.getMessage());
      // Throwing stops Ratis from applying later entries.
      throw new UncheckedIOException(e);
    }
    updateLastAppliedTermIndex(entry.getTerm(), entry.getIndex());
    return completedFuture(Message.EMPTY);
  }

  @Override
  public long takeSnapshot() throws IOException {
    TermIndex applied = getLastAppliedTermIndex();
    File file = storage.getSnapshotFile(applied.getTerm(), applied.getIndex());
    PrivateFiles.replace(file.toPath(), Json.writeStored(state));
    var info = new FileInfo(file.toPath(), MD5FileUtil.computeAndSaveMd5ForFile(file));
    // Ratis drops the log before a snapshot, so the checksum's name must be on the disk too.
    PrivateFiles.syncDirectory(file.getParentFile().toPath());
    storage.updateLatestSnapshot(new SingleFileSnapshotInfo(info, applied));
    return applied.getIndex();
  }

  @Override
  public void notifyLogFailed(Throwable cause, LogEntryProto entry) {
    onFailure.accept("cannot write the log: " + cause);
  }

  @Override
  public StateMachineStorage getStateMachineStorage() {
    return storage;
  }
}
