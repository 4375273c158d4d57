package io.baton.node.snapshot;

import io.baton.node.data.Database;
import io.baton.store.FrozenSlot;
import io.baton.store.bytes.ByteSink;
import io.baton.store.rdb.PieceWriter;
import java.util.ArrayDeque;
import java.util.Deque;

/** Frozen slots of several databases, on their way out as pieces. */
public final class SlotPieces implements AutoCloseable {
  private final PieceWriter writer = new PieceWriter();
  private final Deque<Frozen> unwritten = new ArrayDeque<>();
  private int selected;

  private record Frozen(Database database, FrozenSlot view) {}

  /** Says that what follows is applied apart from what came before. */
  public void beginChunk() {
    selected = 0;
  }

  /** Appends all of a small slot as it is now. Only while it {@link #isEmpty}. */
  public void writeNow(Database database, int slot, ByteSink out) {
    if (database.keyspace().size(slot) > 0) {
      select(database, out);
      writer.writeWhole(database.keyspace(), slot, out);
    }
  }

  /** Keeps a slot as it is now, for later steps. */
  public void freeze(Database database, int slot) {
    if (database.keyspace().size(slot) > 0) {
      unwritten.add(new Frozen(database, database.keyspace().freeze(slot)));
    }
  }

  public boolean isEmpty() {
    return unwritten.isEmpty();
  }

  /** Appends pieces until the sink holds about this many bytes, or none is left. */
  public void step(ByteSink out, int budgetBytes) {
    while (!unwritten.isEmpty() && out.totalBytes() < budgetBytes) {
      Frozen first = unwritten.element();
      select(first.database, out);
      if (writer.step(first.view, out, (int) (budgetBytes - out.totalBytes()))) {
        unwritten.remove().view.close();
      }
    }
  }

  public long retainedBytes() {
    long bytes = 0;
    for (Frozen each : unwritten) {
      bytes += each.view.retainedBytes();
    }
    return bytes;
  }

  @Override
  public void close() {
    unwritten.forEach(each -> each.view.close());
    unwritten.clear();
  }

  private void select(Database database, ByteSink out) {
    if (selected != database.index()) {
      selected = database.index();
      PieceWriter.select(out, selected, database.isWhole());
    }
  }
}
