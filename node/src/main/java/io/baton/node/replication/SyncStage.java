package io.baton.node.replication;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.protocol.resp.InputBuffer;
import io.baton.protocol.resp.ProtocolException;
import io.baton.store.rdb.RdbException;
import org.jspecify.annotations.Nullable;

/**
 * What a replica expects next from its primary.
 *
 * <pre>
 * Handshake ──────────────────────→ Following    partial resync
 * Handshake ─→ SnapshotTransfer ──→ Following    full sync
 * </pre>
 */
sealed interface SyncStage permits Handshake, SnapshotTransfer, Following {
  int MAX_LINE_BYTES = 4096;

  /** Consumes what it can, and returns the stage that reads on: itself, or its successor. */
  SyncStage read(InputBuffer input) throws ProtocolException, RdbException;

  /** Takes the next line, passing over the empty ones that keep a link alive; null if none. */
  static @Nullable String readLine(InputBuffer input) throws ProtocolException {
    while (!input.isEmpty() && input.array()[input.start()] == '\n') {
      input.consumeTo(input.start() + 1);
    }
    for (int at = input.start(); at < input.end(); at++) {
      if (input.array()[at] == '\n') {
        String line = new String(input.array(), input.start(), at - input.start(), UTF_8);
        input.consumeTo(at + 1);
        return line.strip();
      }
    }
    if (input.size() > MAX_LINE_BYTES) {
      throw new ProtocolException("its answer is not a line of RESP");
    }
    return null;
  }
}
