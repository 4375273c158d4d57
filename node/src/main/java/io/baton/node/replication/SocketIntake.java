package io.baton.node.replication;

import io.baton.node.data.Dataset;
import io.baton.node.data.MemoryBudget;
import io.baton.node.snapshot.SnapshotLoad;
import io.baton.protocol.resp.InputBuffer;
import io.baton.store.rdb.RdbException;

/** Loads a snapshot as it arrives: beside the old data, or after that was dropped. */
final class SocketIntake implements Intake {

  private final SyncLoader owner;
  private final SyncLoader.Offer offer;
  private final Dataset dataset;
  private final SnapshotLoad load;
  private final long limitBytes;

  /**
   * @param limitBytes what the old and the new data may take together
   */
  SocketIntake(SyncLoader owner, SyncLoader.Offer offer, Loader loader, long limitBytes) {
    this.owner = owner;
    this.offer = offer;
    this.dataset = loader.dataset();
    this.load = loader.snapshots().beginLoad();
    this.limitBytes = limitBytes;
  }

  /** The end mark is only passed over, since RDB ends in its own checksum. */
  @Override
  public boolean read(InputBuffer input) throws RdbException {
    if (!load.reader().finished()) {
      makeRoom();
      input.consumeTo(
          input.start() + load.reader().feed(input.array(), input.start(), input.size()));
    }
    int markBytes = offer.frame().endMark().length();
    if (!load.reader().finished() || input.size() < markBytes) {
      return false;
    }
    input.consumeTo(input.start() + markBytes);
    owner.install(offer, load);
    return true;
  }

  @Override
  public void linkClosed() {
    if (!fits()) {
      owner.ranOutOfMemory();
    }
    load.discard();
    dataset.setReloading(false);
  }

  private void makeRoom() throws RdbException {
    if (!dataset.reclaimAhead()
        && (dataset.store().usedBytes() > limitBytes || !dataset.memory().fitsOnReplica(0))) {
      throw new RdbException(MemoryBudget.TOO_MUCH_DATA);
    }
  }

  private boolean fits() {
    return dataset.store().usedBytes() <= limitBytes && !dataset.memory().isShort();
  }
}
