package io.baton.node.command.cluster;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.protocol.KeySlot;
import io.baton.protocol.resp.Request;
import io.baton.store.Keyspace;

/** Commands about the keys of a slot. Like DBSIZE, they count expired keys not yet removed. */
final class SlotCommands {
  private static final int MAX_SCAN_STEP = 1024;

  private SlotCommands() {}

  static void keySlot(Call call) {
    Request request = call.request();
    call.reply().integer(KeySlot.of(request.array(), request.offset(2), request.length(2)));
  }

  static void countKeysInSlot(Call call) {
    int slot = slot(call, "ERR Invalid slot");
    call.reply().integer(call.database().keyspace().size(slot));
  }

  static void getKeysInSlot(Call call) {
    String invalid = "ERR Invalid slot or number of keys";
    long limit = call.integer(3);
    int slot = slot(call, invalid);
    if (limit < 0) {
      throw new CommandException(invalid);
    }
    // Cluster clients are given CLUSTER for the topology, even if they are denied SCAN and KEYS.
    if (!call.mayReadEveryKey()) {
      throw new CommandException("NOPERM CLUSTER GETKEYSINSLOT needs permission to read every key");
    }
    Keyspace keyspace = call.database().keyspace();
    long[] left = {Math.min(limit, keyspace.size(slot))};
    call.reply().array(left[0]);
    long cursor = 0;
    while (left[0] > 0) {
      cursor =
          keyspace.scanSlot(
              slot,
              cursor,
              (int) Math.min(left[0], MAX_SCAN_STEP),
              entry -> {
                if (left[0]-- > 0) {
                  call.reply().bulk(entry.key());
                }
              });
    }
  }

  private static int slot(Call call, String outOfRange) {
    long slot = call.integer(2);
    if (slot < 0 || slot >= KeySlot.COUNT) {
      throw new CommandException(outOfRange);
    }
    return (int) slot;
  }
}
