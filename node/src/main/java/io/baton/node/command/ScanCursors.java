package io.baton.node.command;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.client.Connection;
import io.baton.protocol.ScanMark;
import io.baton.protocol.peer.Capability;

/**
 * Cursors as clients see them. Each process scans in an order of its own, and a switchover or a
 * move can take a scan to another. So a cursor has a mark of its process, and a foreign one starts
 * again.
 */
public final class ScanCursors {

  private ScanCursors() {}

  public static long read(Call call, int position) {
    long given = readUnmarked(call, position);
    long mark = ScanMark.in(given);
    if (mark == 0 || mark == markOf(call)) {
      return ScanMark.position(given);
    }
    // One that spreads its reads over the nodes would start again for ever.
    if (ScanMark.isPossible(mark)
        && call.caller() instanceof Connection client
        && !client.has(Capability.RELAY)
        && (client.readsFromReplica() || !client.isThereForPrimary())) {
      throw new CommandException(
          "ERR invalid cursor: it is another node's, and a scan of replicas must stay on one");
    }
    return 0;
  }

  public static String show(Call call, long cursor) {
    return Long.toString(cursor == 0 ? 0 : ScanMark.cursor(markOf(call), cursor));
  }

  /** For SCAN in a cluster, whose cursor has a slot in place of the mark. */
  public static long readUnmarked(Call call, int position) {
    try {
      return Long.parseUnsignedLong(call.text(position));
    } catch (NumberFormatException e) {
      throw new CommandException("ERR invalid cursor");
    }
  }

  private static long markOf(Call call) {
    return ScanMark.of(call.database().keyspace().store().orderId());
  }
}
