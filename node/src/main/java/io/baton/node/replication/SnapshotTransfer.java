package io.baton.node.replication;

import static java.util.Objects.requireNonNull;

import io.baton.node.call.RequestBuffer;
import io.baton.node.snapshot.SnapshotLoad;
import io.baton.protocol.resp.InputBuffer;
import io.baton.protocol.resp.ProtocolException;
import io.baton.runtime.Clock;
import io.baton.runtime.Link;
import io.baton.store.rdb.RdbException;
import org.jspecify.annotations.Nullable;

/** A replica receives its primary's snapshot. The first bytes decide how it is loaded. */
final class SnapshotTransfer implements SyncStage {
  /** Enough for the fields that say what follows. */
  private static final int HEAD_BYTES = 1024;

  private static final long KEEP_ALIVE_MILLIS = 500;

  private final Clock clock;
  private final Replication replication;
  private final Link link;
  private final String replicationId;
  private final long offset;
  private final boolean keepsOldData;
  private @Nullable SnapshotFrame frame;
  private @Nullable Intake intake;
  private long keptAliveMillis;

  SnapshotTransfer(
      Clock clock,
      Replication replication,
      Link link,
      String replicationId,
      long offset,
      boolean keepsOldData) {
    this.clock = clock;
    this.replication = replication;
    this.link = link;
    this.replicationId = replicationId;
    this.offset = offset;
    this.keepsOldData = keepsOldData;
  }

  @Override
  public SyncStage read(RequestBuffer buffer) throws ProtocolException, RdbException {
    InputBuffer input = buffer.plain();
    if (frame == null) {
      String header = input.takeLine();
      if (header == null) {
        return this;
      }
      frame = SnapshotFrame.parse(header);
    }
    if (intake == null) {
      intake = chooseIntake(input, frame);
    }
    return intake != null && intake.read(input)
        ? new StreamApplier(
            clock, replication, link, requireNonNull(replication.position()).database())
        : this;
  }

  /** Whether the primary has sent everything, and waits for this node. */
  boolean isReceived() {
    return intake instanceof DiskIntake fromDisk && fromDisk.isReceived();
  }

  /** Keeps a waiting primary from taking this node for dead. */
  void keepAlive() {
    if (clock.millis() - keptAliveMillis >= KEEP_ALIVE_MILLIS) {
      keptAliveMillis = clock.millis();
      link.send(new byte[] {'\n'});
    }
  }

  void discard() {
    if (intake != null) {
      intake.linkClosed();
    }
  }

  /** Consumes nothing, and gives null until enough has arrived. */
  private @Nullable Intake chooseIntake(InputBuffer input, SnapshotFrame bounds)
      throws RdbException {
    int length = (int) Math.min(HEAD_BYTES, bounds.length());
    if (input.size() < length && !bounds.isEndedBy(input)) {
      return null;
    }
    SnapshotLoad head = replication.loader().snapshots().beginLoad();
    try {
      head.reader().feed(input.array(), input.start(), Math.min(input.size(), length));
    } finally {
      head.discard();
    }
    return replication
        .syncLoader()
        .begin(new SyncLoader.Offer(replicationId, offset, keepsOldData, bounds), head);
  }
}
