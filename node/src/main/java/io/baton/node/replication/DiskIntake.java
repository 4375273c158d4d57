package io.baton.node.replication;

import io.baton.node.data.MemoryBudget;
import io.baton.node.host.Environment;
import io.baton.node.persistence.Persistence;
import io.baton.node.snapshot.FileFeed;
import io.baton.node.snapshot.SnapshotLoad;
import io.baton.node.snapshot.SnapshotTrial;
import io.baton.protocol.resp.InputBuffer;
import io.baton.protocol.resp.ProtocolException;
import io.baton.runtime.Disk;
import io.baton.runtime.Worker;
import io.baton.store.Store;
import io.baton.store.rdb.Crc64;
import io.baton.store.rdb.RdbException;
import java.io.IOException;
import java.util.Optional;

/**
 * Writes a snapshot to a scratch file while the old data is served. Only once the file is whole,
 * matches its checksum and has passed a {@link SnapshotTrial} is the old data dropped. From then on
 * the load needs no primary, and goes on if the link closes.
 *
 * <p>The node's thread writes the file, so a slow disk slows the primary instead of filling memory.
 */
final class DiskIntake implements Intake, FileFeed.Reader {
  private static final long POLL_MILLIS = 10;

  private enum State {
    RECEIVING,
    RECEIVED,
    LOADING,
    INSTALLED,
    FAILED
  }

  private final SyncLoader owner;
  private final SyncLoader.Offer offer;
  private final Environment environment;
  private final Loader loader;
  private final Worker worker;
  private final Disk.Scratch file;
  private final SnapshotLoad load;
  private final SnapshotTrial trial;
  private final Crc64 checksum = new Crc64();
  private State state = State.RECEIVING;
  private long fileBytes;
  private long lastEightBytes;
  private String failure = "";

  DiskIntake(
      SyncLoader owner,
      SyncLoader.Offer offer,
      Environment environment,
      Loader loader,
      Worker worker,
      Disk.Scratch file) {
    this.owner = owner;
    this.offer = offer;
    this.environment = environment;
    this.loader = loader;
    this.worker = worker;
    this.file = file;
    this.load = loader.snapshots().beginLoad();
    this.trial = loader.snapshots().beginTrial();
  }

  @Override
  public boolean read(InputBuffer input) throws RdbException {
    if (state == State.RECEIVING && receive(input)) {
      // A CRC over some bytes and their own CRC is zero. A writer that computes none stores zero.
      if (checksum.value() != 0 && lastEightBytes != 0) {
        throw new RdbException("the data does not match its checksum");
      }
      trial.close();
      state = State.RECEIVED;
      dropOldData();
    }
    if (state == State.FAILED) {
      throw new RdbException(failure);
    }
    return state == State.INSTALLED;
  }

  @Override
  public void linkClosed() {
    if (state == State.RECEIVING || state == State.RECEIVED) {
      trial.close();
      end(State.FAILED);
    }
  }

  @Override
  public void read(byte[] chunk, int length) throws RdbException {
    if (!loader.dataset().memory().fitsOnReplica(length)) {
      throw new RdbException(MemoryBudget.TOO_MUCH_DATA);
    }
    if (!load.reader().finished()) {
      load.reader().feed(chunk, 0, length);
    }
  }

  @Override
  public void ended() throws ProtocolException {
    if (!load.reader().finished()) {
      throw new ProtocolException("its snapshot is cut short");
    }
    end(State.INSTALLED);
    owner.install(offer, load);
    owner.diskLoadEnded();
  }

  /** Whether all has arrived, so that the primary is waiting for this node. */
  boolean isReceived() {
    return state == State.RECEIVED || state == State.LOADING;
  }

  boolean isLoading() {
    return state == State.LOADING;
  }

  /** For a node that stops, whose worker may run nothing more. */
  void close() {
    try {
      file.close();
    } catch (IOException e) {
      cannotClose(e);
    }
  }

  /** Returns whether that was the end. */
  private boolean receive(InputBuffer input) throws RdbException {
    SnapshotFrame frame = offer.frame();
    boolean marked = frame.isEndedBy(input);
    int count =
        (int) Math.clamp(input.size() - frame.endMark().length(), 0, frame.length() - fileBytes);
    try {
      file.write(input.array(), input.start(), count);
    } catch (IOException e) {
      throw owner.diskFailed(e);
    }
    trial.feed(input.array(), input.start(), count);
    checksum.update(input.array(), input.start(), count);
    for (int i = Math.max(0, count - Long.BYTES); i < count; i++) {
      lastEightBytes =
          lastEightBytes << Byte.SIZE | Byte.toUnsignedLong(input.array()[input.start() + i]);
    }
    fileBytes += count;
    input.consumeTo(marked ? input.end() : input.start() + count);
    return marked || fileBytes == frame.length();
  }

  /** Waits for a save, which would keep the old data alive. */
  private void dropOldData() {
    if (state != State.RECEIVED) {
      return;
    }
    Persistence persistence = loader.persistence();
    if (persistence.saver().isSaving()
        || (persistence.appendOnlyFile().isRewriting() && loader.snapshots().defect() == null)) {
      environment.scheduler().schedule(POLL_MILLIS, this::dropOldData);
    } else {
      state = State.LOADING;
      owner.dropOldData(offer);
      awaitDroppedKeys();
    }
  }

  private void awaitDroppedKeys() {
    loader.persistence().droppedKeys().whenSaved(this::reclaim, _ -> awaitDroppedKeys());
  }

  private void reclaim() {
    Store store = loader.dataset().store();
    if (store.hasGarbage()) {
      store.reclaim();
      environment.scheduler().schedule(0, this::reclaim);
    } else {
      new FileFeed(worker, () -> Optional.of(file.content()), this, this::fail)
          .start(() -> fail("its file is gone"));
    }
  }

  private void fail(String cause) {
    environment.log().warn("Cannot load the primary's snapshot: {}", cause);
    failure = cause;
    end(State.FAILED);
    load.discard();
    loader.dataset().setReloading(false);
    owner.diskLoadEnded();
  }

  private void end(State how) {
    state = how;
    worker.submit(file::close, () -> {}, this::cannotClose);
  }

  private void cannotClose(IOException cause) {
    environment.log().warn("Cannot close a scratch file: {}", cause.toString());
  }
}
