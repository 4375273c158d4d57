package io.baton.node.replication;

import io.baton.node.Node;
import io.baton.node.snapshot.SnapshotLoad;
import io.baton.node.stream.Position;
import io.baton.protocol.resp.InputBuffer;
import io.baton.protocol.resp.ProtocolException;
import io.baton.runtime.Link;
import io.baton.store.rdb.RdbException;

/** A replica loads its primary's snapshot as it arrives, and serves its old data until the end. */
final class SnapshotTransfer implements SyncStage {
  private static final String END_MARKED = "$EOF:";

  private final Node node;
  private final Replication replication;
  private final Link link;
  private final String history;
  private final long offset;
  private final SnapshotLoad load;

  /** The length of the mark that follows the snapshot, or -1 until the header has told. */
  private int endMarkBytes = -1;

  SnapshotTransfer(Node node, Replication replication, Link link, String history, long offset) {
    this.node = node;
    this.replication = replication;
    this.link = link;
    this.history = history;
    this.offset = offset;
    this.load = new SnapshotLoad(node);
  }

  @Override
  public SyncStage read(InputBuffer input) throws ProtocolException, RdbException {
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
    node.install(load);
    node.dataset().countReplayedChange();
    replication.restartAt(new Position(history, offset, load.streamDatabase()));
    node.appendOnlyFile().dataReplaced();
    if (node.saver().followsReplacedData() && !node.appendOnlyFile().isEnabled()) {
      node.saver().dataReplaced(() -> {}, _ -> {});
    }
    return new StreamApplier(node, replication, link, load.streamDatabase());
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
