package io.baton.store;

/**
 * Walks a keyspace in the order of slots and, within a slot, of hashes. That order does not depend
 * on how a table is divided into pages, so a key that is present throughout is never missed.
 *
 * <p>A cursor holds the hash to go on from. Its bits are reversed, which keeps the number small
 * enough for clients that store it in a double.
 */
final class Scanner {
  private final Slots slots;
  private final Entry entry;
  private final EntryBatch batch = new EntryBatch();
  private int wanted;

  Scanner(Slots slots, Entry entry) {
    this.slots = slots;
    this.entry = entry;
  }

  long scan(long cursor, int count, EntryVisitor visitor) {
    int slot = (int) Long.remainderUnsigned(cursor, slots.count());
    long slotCursor = Long.divideUnsigned(cursor, slots.count());
    wanted = Math.max(count, 1);
    do {
      slotCursor = continueIn(slot, slotCursor, visitor);
      if (slotCursor == 0) {
        slot = slots.nextOccupied(slot + 1);
      }
    } while (wanted > 0 && slot < slots.count());
    return slot == slots.count() ? 0 : slotCursor * slots.count() + slot;
  }

  long scanSlot(int slot, long cursor, int count, EntryVisitor visitor) {
    wanted = Math.max(count, 1);
    return continueIn(slot, cursor, visitor);
  }

  private long continueIn(int slot, long cursor, EntryVisitor visitor) {
    KeyTable table = slots.table(slot);
    if (table == null || table.size() == 0) {
      return 0;
    }
    long position = Long.reverse(cursor);
    do {
      int count = Math.min(wanted, EntryBatch.GOOD_SIZE);
      position = table.collect(position, count, batch);
      for (int i = 0; i < batch.size(); i++) {
        visitor.visit(entry.moveTo(batch.get(i), slot));
      }
      wanted -= batch.size();
    } while (position != 0 && wanted > 0);
    return Long.reverse(position);
  }
}
