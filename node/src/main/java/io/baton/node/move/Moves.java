package io.baton.node.move;

import io.baton.cluster.NodeId;
import io.baton.cluster.move.Ledger;
import io.baton.store.Slice;

/** A node's slot moves. */
public final class Moves {
  private Ledger ledger = new Ledger();

  public boolean hasOpenJob() {
    return !ledger.jobs().isEmpty();
  }

  public boolean involves(NodeId id) {
    return ledger.jobs().stream()
        .anyMatch(j -> j.move().source().equals(id) || j.move().target().equals(id));
  }

  public boolean hides(int slot) {
    return ledger.jobs().stream().anyMatch(j -> j.move().slots().contains(slot));
  }

  public String ledgerText() {
    return ledger.text();
  }

  public void install(Ledger loaded) {
    ledger = loaded;
  }

  public void replay(Slice record) {}
}
