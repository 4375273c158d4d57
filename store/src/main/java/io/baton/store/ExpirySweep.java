package io.baton.store;

import java.util.function.IntPredicate;

/**
 * Finds expired entries without an index of deadlines. The keyspace and each page know a time
 * before which nothing in them expires. Once the keyspace's has passed, a sweep goes through the
 * pages, reads those whose time has passed too, and so learns the new bounds.
 */
final class ExpirySweep {
  /** A step ends after this many pages and entries, or after finding this many expired. */
  private static final int STEP_WORK = 2048;

  private static final int STEP_EXPIRED = 256;

  /** Going on at once pays while one in so many of the entries read has expired. */
  private static final int WORTHWHILE_RATIO = 16;

  private final Slots slots;
  private final Entry cursor;
  private final EntryBatch batch = new EntryBatch();
  private long earliest = Long.MAX_VALUE;

  // The sweep in progress.
  private int slot;
  private long position;
  private long earliestSwept = Long.MAX_VALUE;

  // The step in progress.
  private int read;
  private int expired;

  ExpirySweep(Slots slots, Entry cursor) {
    this.slots = slots;
    this.cursor = cursor;
  }

  /** Must hear of every deadline that enters the keyspace. */
  void expect(long deadline) {
    if (deadline != Keyspace.NO_DEADLINE) {
      earliest = Math.min(earliest, deadline);
      earliestSwept = Math.min(earliestSwept, deadline);
    }
  }

  boolean step(long now, IntPredicate slotAllowed, EntryVisitor visitor) {
    if (earliest >= now || slots.sizeWithDeadline() == 0) {
      return false;
    }
    read = 0;
    expired = 0;
    for (int pages = 0; pages + read < STEP_WORK && expired < STEP_EXPIRED; pages++) {
      HashTable table = slots.table(slot);
      if (table == null || table.sizeWithDeadline() == 0) {
        position = 0;
      } else {
        sweep(table.pageAt(position), now, slotAllowed, visitor);
      }
      if (position == 0) {
        slot = slots.nextOccupied(slot + 1);
        if (slot == slots.count()) {
          slot = 0;
          earliest = earliestSwept;
          earliestSwept = Long.MAX_VALUE;
          return false;
        }
      }
    }
    return expired * WORTHWHILE_RATIO >= read;
  }

  private void sweep(Page page, long now, IntPredicate slotAllowed, EntryVisitor visitor) {
    if (page.earliestDeadline() < now && slotAllowed.test(slot)) {
      visitExpired(page, now, visitor);
    } else {
      position = page.end();
    }
    earliestSwept = Math.min(earliestSwept, page.earliestDeadline());
  }

  /** Expired entries count towards the page's bound, since the visitor need not delete them. */
  private void visitExpired(Page page, long now, EntryVisitor visitor) {
    boolean fromStart = position == page.start();
    long bound = Long.MAX_VALUE;
    do {
      position = page.collect(position, EntryBatch.GOOD_SIZE, /* onlyWithDeadline= */ true, batch);
      batch.touchHeads();
      read += batch.size();
      for (int i = 0; i < batch.size(); i++) {
        long deadline = EntryBlock.deadline(batch.get(i));
        bound = Math.min(bound, deadline);
        if (deadline < now) {
          expired++;
          visitor.visit(cursor.moveTo(batch.get(i), slot));
        }
      }
    } while (position != page.end() && expired < STEP_EXPIRED);
    if (fromStart && position == page.end()) {
      page.setEarliestDeadline(bound);
    }
  }
}
