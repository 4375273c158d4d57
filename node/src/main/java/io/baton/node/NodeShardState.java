package io.baton.node;

import io.baton.cluster.model.OpenSlot;
import io.baton.cluster.move.Ledger;
import io.baton.node.call.Call;
import io.baton.node.move.Moves;
import io.baton.node.snapshot.ShardState;
import io.baton.protocol.resp.ProtocolException;
import io.baton.store.bytes.Bytes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Brings snapshots and the stream's records to the slot moves and the scripts. */
final class NodeShardState implements ShardState {
  private final Parts parts;

  NodeShardState(Parts parts) {
    this.parts = parts;
  }

  @Override
  public @Nullable Ledger ledger() {
    return parts.moves == null ? null : parts.moves.ledger();
  }

  @Override
  public List<OpenSlot> openSlots() {
    return parts.cluster == null ? List.of() : parts.cluster.topology().openSlots().all();
  }

  @Override
  public boolean hasOpenJob() {
    return parts.moves != null && parts.moves.hasOpenJob();
  }

  @Override
  public void install(Ledger ledger, List<OpenSlot> openSlots) {
    if (parts.moves != null) {
      parts.moves.install(ledger);
    }
    // At start-up the cluster file says which slots are open: it is the newer of the two.
    if (parts.slotStates != null && !parts.dataset.isLoading()) {
      parts.slotStates.install(openSlots);
    }
  }

  @Override
  public void restoreRecord(Bytes argument) throws ProtocolException {
    if (parts.scripting.replay(argument)) {
      return;
    }
    if (parts.moves != null) {
      parts.moves.restore(argument);
    } else if (Moves.movesKeys(argument)) {
      throw new ProtocolException("a move of slots, which only a cluster node can replay,");
    }
  }

  @Override
  public void replayRecord(Bytes argument) throws ProtocolException {
    if (!parts.scripting.replay(argument) && parts.moves != null) {
      parts.moves.replay(argument);
    }
  }

  @Override
  public void replaySetSlot(Call call) {
    if (parts.slotStates != null) {
      parts.slotStates.replay(call);
    }
  }
}
