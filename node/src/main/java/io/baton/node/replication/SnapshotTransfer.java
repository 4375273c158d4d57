package io.baton.node.replication;

import io.baton.node.call.RequestBuffer;
import io.baton.node.snapshot.SnapshotLoad;
import io.baton.node.stream.Position;
import io.baton.protocol.resp.InputBuffer;
import io.baton.protocol.resp.ProtocolException;
import io.baton.runtime.Clock;
import io.baton.runtime.Link;
import io.baton.store.rdb.RdbException;

/** A replica loads its primary's snapshot as it arrives, and serves its old data until the end. */
final class SnapshotTransfer implements SyncStage {
  private static final String END_MARKED = "$EOF:";

  private final Clock clock;
  private final Replication replication;
  private final Link link;
  private final String replicationId;
  private final long offset;
  private final boolean keepsOldData;
  private final SnapshotLoad load;

  /** The length of the mark that follows the snapshot, or -1 until the header has told. */
  private int endMarkBytes = -1;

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
    this.load = replication.loader().snapshots().beginLoad();
  }

  @Override
  public SyncStage read(RequestBuffer buffer) throws ProtocolException, RdbException {
    InputBuffer input = buffer.plain();
    if (endMarkBytes < 0 && !readHeader(input)) {
      return this;
    }
    if (!load.reader().finished()) {
      input.consumeTo(
          input.start() + load.reader().feed(input.array(), input.start(), input.size()));
    }
    if (!load.reader().finished() || input.size() < endMarkBytes) {
      return this;
    }
    input.consumeTo(input.start() + endMarkBytes);
    Loader loader = replication.loader();
    if (keepsOldData) {
      loader.persistence().droppedKeys().takeAll();
    }
    load.install();
    loader.dataset().countReplayedChange();
    replication.restartAt(new Position(replicationId, offset, load.streamDatabase()));
    loader.persistence().dataReplaced();
    return new StreamApplier(clock, replication, link, load.streamDatabase());
  }

  void discard() {
    load.discard();
  }

  /** The header gives a length or an end mark. Neither is needed: RDB ends in its own checksum. */
  private boolean readHeader(InputBuffer input) throws ProtocolException {
    String header = input.takeLine();
    if (header == null) {
      return false;
    }
    if (!header.startsWith("$")) {
      throw new ProtocolException("instead of a snapshot it sent " + header);
    }
    endMarkBytes = header.startsWith(END_MARKED) ? header.length() - END_MARKED.length() : 0;
    return true;
  }
}
