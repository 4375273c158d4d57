package io.baton.node.command;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.client.Connection;
import io.baton.protocol.peer.Capability;

/**
 * Cursors as clients see them. Each process scans in an order of its own, and a switchover or a
 * move can take a scan to another. So a cursor has a mark of its process, and a foreign one starts
 * again.
 */
public final class ScanCursors {
  /** No table's cursor needs more bits, and with the mark they still fit in a double. */
  private static final int MARK_SHIFT = 40;

  private static final int MARKS = 0x1fff;

  private ScanCursors() {}

  public static long read(Call call, int position) {
    long given = readUnmarked(call, position);
    long mark = given >>> MARK_SHIFT;
    if (mark == 0 || mark == markOf(call)) {
      return given & ((1L << MARK_SHIFT) - 1);
    }
    // One that spreads its reads over the nodes would start again for ever.
    if (mark <= MARKS
        && call.caller() instanceof Connection client
        && !client.has(Capability.RELAY)
        && (client.readsFromReplica() || !client.isThereForPrimary())) {
      throw new CommandException(
          "ERR invalid cursor: it is another node's, and a scan of replicas must stay on one");
    }
    return 0;
  }

  public static String show(Call call, long cursor) {
    return Long.toString(cursor == 0 ? 0 : markOf(call) << MARK_SHIFT | cursor);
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
    return 1L + Math.floorMod(call.database().keyspace().store().orderId(), MARKS);
  }
}
