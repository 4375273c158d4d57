package io.baton.store;

import io.baton.store.memory.Internal;
import io.baton.store.memory.Memory;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds expired entries without an index of deadlines. The sweep and each page know a time before
 * which nothing in them expires. Once its own has passed, the sweep goes through the pages, reads
 * those whose time has passed too, and so learns the new bounds.
 */
@Internal
public final class ExpirySweep {
  /** What {@link #saveTo} writes. */
  public static final int BYTES = 3 * Long.BYTES;

  /** A step ends after this many pages and entries, or after finding this many expired. */
  private static final int STEP_WORK = 2048;

  private static final int STEP_EXPIRED = 256;

  /** Another step follows at once if at least one in this many of the entries read had expired. */
  private static final int WORTHWHILE_RATIO = 16;

  /** What is swept: a keyspace's slots, or the one table of a hash. */
  public interface Tables {
    int count();

    @Nullable PagedTable table(int index);

    /** The first table from this one on that may have entries, or {@link #count}. */
    int nextOccupied(int from);
  }

  public interface Visitor {
    void visit(int table, long entry);
  }

  private long earliest = Long.MAX_VALUE;

  // The sweep in progress.
  private int slot;
  private long position;
  private long earliestSwept = Long.MAX_VALUE;

  // The step in progress.
  private int read;
  private int expired;

  /** Goes on with the sweep of one table that {@link #saveTo} has written. */
  public static ExpirySweep savedAt(long address) {
    ExpirySweep sweep = new ExpirySweep();
    sweep.earliest = Memory.getLong(address);
    sweep.earliestSwept = Memory.getLong(address + Long.BYTES);
    sweep.position = Memory.getLong(address + 2 * Long.BYTES);
    return sweep;
  }

  /** The {@link #earliest} of a sweep that {@link #saveTo} has written. */
  public static long earliestAt(long address) {
    return Memory.getLong(address);
  }

  public void saveTo(long address) {
    Memory.putLong(address, earliest);
    Memory.putLong(address + Long.BYTES, earliestSwept);
    Memory.putLong(address + 2 * Long.BYTES, position);
  }

  /** Nothing expires before this. */
  public long earliest() {
    return earliest;
  }

  /** Must hear of every deadline that enters the tables. */
  public void expect(long deadline) {
    if (deadline != Keyspace.NO_DEADLINE) {
      earliest = Math.min(earliest, deadline);
      earliestSwept = Math.min(earliestSwept, deadline);
    }
  }

  public boolean step(Tables slots, long now, IntPredicate slotAllowed, Visitor visitor) {
    if (earliest >= now) {
      return false;
    }
    read = 0;
    expired = 0;
    for (int pages = 0; pages + read < STEP_WORK && expired < STEP_EXPIRED; pages++) {
      PagedTable table = slots.table(slot);
      if (table == null || table.timedSize() == 0) {
        position = 0;
      } else {
        sweep(table, now, slotAllowed, visitor);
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

  private void sweep(PagedTable table, long now, IntPredicate slotAllowed, Visitor visitor) {
    long page = table.pageAt(position);
    if (Page.earliestDeadline(page) < now && slotAllowed.test(slot)) {
      visitExpired(table, page, now, visitor);
    } else {
      position = Page.end(page);
    }
    earliestSwept = Math.min(earliestSwept, Page.earliestDeadline(page));
  }

  /** Expired entries count towards the page's bound, since the visitor need not delete them. */
  private void visitExpired(PagedTable table, long page, long now, Visitor visitor) {
    EntryBatch batch = new EntryBatch();
    boolean fromStart = position == Page.start(page);
    long bound = Long.MAX_VALUE;
    do {
      position = Page.collect(page, position, EntryBatch.GOOD_SIZE, /* onlyTimed= */ true, batch);
      batch.touchHeads();
      read += batch.size();
      for (int i = 0; i < batch.size(); i++) {
        long deadline = table.dueTime(batch.get(i));
        bound = Math.min(bound, deadline);
        if (deadline < now) {
          expired++;
          visitor.visit(slot, batch.get(i));
        }
      }
    } while (position != Page.end(page) && expired < STEP_EXPIRED);
    if (fromStart && position == Page.end(page)) {
      Page.setEarliestDeadline(page, bound);
    }
  }
}
