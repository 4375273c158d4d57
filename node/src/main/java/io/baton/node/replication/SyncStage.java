package io.baton.node.replication;

import io.baton.node.call.RequestBuffer;
import io.baton.protocol.resp.ProtocolException;
import io.baton.store.rdb.RdbException;

/**
 * What a replica expects next from its primary.
 *
 * <pre>
 * Handshake ──────────────────────→ StreamApplier    partial resync
 * Handshake ─→ SnapshotTransfer ──→ StreamApplier    full sync
 * </pre>
 */
sealed interface SyncStage permits Handshake, SnapshotTransfer, StreamApplier {

  /** Consumes what it can, and returns the stage that reads on: itself, or its successor. */
  SyncStage read(RequestBuffer input) throws ProtocolException, RdbException;
}
