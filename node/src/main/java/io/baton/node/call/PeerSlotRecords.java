package io.baton.node.call;

import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;
import io.baton.protocol.resp.ProtocolException;
import io.baton.protocol.resp.Request;
import java.util.BitSet;

/** What Valkey and Redis put in a log or a stream when they move or flush whole slots. */
public final class PeerSlotRecords {
  private PeerSlotRecords() {}

  /**
   * Whether it marks the start or the end of an import. That needs no action: the keys come as
   * plain writes, a failed import deletes them again, and a node that takes charge of a shard drops
   * the keys of slots that are not its own.
   */
  public static boolean marksAnImport(Request request) {
    return request.count() >= 3 && request.is(0, "CLUSTER") && request.is(1, "SYNCSLOTS");
  }

  /** Valkey's {@code CLUSTER FLUSHSLOT slot}, or Redis's {@code TRIMSLOTS RANGES n first last}. */
  public static boolean emptiesSlots(Request request) {
    return request.count() >= 3
        && (request.is(0, "TRIMSLOTS") || (request.is(0, "CLUSTER") && request.is(1, "FLUSHSLOT")));
  }

  /** The slots of a request that {@link #emptiesSlots}. */
  public static SlotSet emptiedBy(Request request) throws ProtocolException {
    if (request.is(0, "CLUSTER")) {
      return SlotSet.of(slot(request, 2));
    }
    int bounds = request.count() - 3;
    if (!request.is(1, "RANGES")
        || bounds % 2 != 0
        || !request.is(2, Integer.toString(bounds / 2))) {
      throw new ProtocolException("a malformed TRIMSLOTS");
    }
    BitSet slots = new BitSet();
    for (int i = 3; i < request.count(); i += 2) {
      int first = slot(request, i);
      int last = slot(request, i + 1);
      if (first > last) {
        throw new ProtocolException("a malformed TRIMSLOTS");
      }
      slots.set(first, last + 1);
    }
    return SlotSet.copyOf(slots);
  }

  private static int slot(Request request, int position) throws ProtocolException {
    String text = request.text(position);
    if (!text.matches("[0-9]{1,5}") || Integer.parseInt(text) >= KeySlot.COUNT) {
      throw new ProtocolException("a flush of an impossible slot");
    }
    return Integer.parseInt(text);
  }
}
