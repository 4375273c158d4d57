package io.baton.node.snapshot;

import io.baton.cluster.model.OpenSlot;
import io.baton.cluster.move.Ledger;
import io.baton.node.call.Call;
import io.baton.protocol.resp.ProtocolException;
import io.baton.store.bytes.Bytes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a node keeps beside its keys, and what its stream's records change: the ledger of slot
 * moves, the open slots and the cached scripts. The layers above own these.
 */
public interface ShardState {
  /** Null on a standalone node. */
  @Nullable Ledger ledger();

  List<OpenSlot> openSlots();

  /** Whether this primary takes part in a slot move. */
  boolean hasOpenJob();

  /** Takes what a snapshot held. */
  void install(Ledger ledger, List<OpenSlot> openSlots);

  /** Takes the argument of a PING in the append-only file. */
  void restoreRecord(Bytes argument) throws ProtocolException;

  /** Takes the argument of a PING in the primary's stream. */
  void replayRecord(Bytes argument) throws ProtocolException;

  /** Takes a CLUSTER SETSLOT in the primary's stream. */
  void replaySetSlot(Call call);
}
