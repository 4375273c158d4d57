package io.baton.store.stream;

import static io.baton.store.stream.StreamGroups.BY_TIME;
import static io.baton.store.stream.StreamGroups.OWNED;
import static io.baton.store.stream.StreamGroups.PENDING;
import static java.util.Objects.requireNonNull;

import io.baton.store.bytes.RecordWriter;
import io.baton.store.stream.StreamConsumers.Consumer;
import io.baton.store.stream.StreamGroups.Group;
import org.jspecify.annotations.Nullable;

/**
 * The entries that one group has delivered and that have not been acknowledged.
 *
 * <p>A released entry belongs to {@link StreamConsumers#RELEASED}, and has its turn (1, 2, 3 and so
 * on) as its delivery time. So it is idle for any server, and is claimed before the others.
 *
 * <p>From the first call of {@link #byTime} on, the group also keeps the records {@code BY_TIME,
 * delivery time, ID}, after a bare {@code BY_TIME} that says so. Changes to such a group are not
 * undone if memory runs out midway.
 */
public final class PendingEntries {
  /** The owner of an entry whose consumer has not been loaded yet. */
  public static final long NOBODY = 0;

  /** Above any turn, and below any time since 2001. */
  private static final long MAX_TURN = 1_000_000_000_000L;

  private final SortedRecords records;
  private final Group group;
  private @Nullable Boolean indexed;
  private long holderOfReleased = NOBODY;

  /** The owner is a consumer's number. The stream may no longer have the entry. */
  public record Pending(StreamId id, long owner, long deliveryTime, long deliveries) {
    /** The count stays at its greatest value, which marks an entry that failed for good. */
    public long nextDeliveries() {
      return deliveries == Long.MAX_VALUE ? deliveries : deliveries + 1;
    }

    public long idleMillis(long now) {
      return Math.max(now - deliveryTime, 0);
    }
  }

  /** Pending entries in order, valid until the stream's groups change. */
  public final class Run {
    private final long first;
    private final long size;
    private final boolean ofIndex;

    private Run(RecordWriter from, RecordWriter to, boolean ofIndex) {
      this.ofIndex = ofIndex;
      first = records.countBefore(from);
      size = records.countBefore(to) - first;
    }

    public long size() {
      return size;
    }

    public StreamId idAt(long index) {
      RecordReader key = records.keyAt(first + index);
      for (int numbers = ofIndex ? 3 : 2; numbers > 0; numbers--) {
        key.number();
      }
      return key.id();
    }

    public Pending get(long index) {
      StreamId id = idAt(index);
      return ofIndex ? requireNonNull(find(id)) : decode(id, records.valueAt(first + index));
    }
  }

  PendingEntries(SortedRecords records, Group group) {
    this.records = records;
    this.group = group;
  }

  /** Those with this ID or a greater one. */
  public Run from(StreamId id) {
    return new Run(keyOf(id), group.key(PENDING + 1), false);
  }

  /** Those of one consumer with this ID or a greater one. */
  public Run from(StreamId id, Consumer owner) {
    long number = owner.number();
    return new Run(ownedKeyOf(number, id), group.key(OWNED).number(number + 1), true);
  }

  public Run all() {
    return from(StreamId.ZERO);
  }

  public Run allOf(Consumer owner) {
    return from(StreamId.ZERO, owner);
  }

  /** All, the longest idle first. The first call on a group takes time for each entry. */
  public Run byTime() {
    if (!isIndexed()) {
      records.remove(
          records.countBefore(group.key(BY_TIME)), records.countBefore(group.key(BY_TIME + 1)));
      Run all = all();
      // The index sorts later, so the run stays where it is.
      for (long i = 0; i < all.size(); i++) {
        records.put(timeKeyOf(all.get(i)), new RecordWriter());
      }
      records.put(group.key(BY_TIME), new RecordWriter());
      indexed = true;
    }
    return new Run(group.key(BY_TIME).number(0), group.key(BY_TIME + 1), true);
  }

  /** The delivery time that puts a released entry behind all others. */
  public long nextTurn() {
    Run all = byTime();
    long released = records.countBefore(group.key(BY_TIME).number(MAX_TURN)) - all.first;
    return released == 0 ? 1 : all.get(released - 1).deliveryTime() + 1;
  }

  /** A released entry is idle enough for anyone. */
  public boolean isIdle(Pending entry, long minMillis, long now) {
    return entry.idleMillis(now) >= minMillis || isReleased(entry);
  }

  public boolean isReleased(Pending entry) {
    if (holderOfReleased == NOBODY) {
      Consumer holder = new StreamConsumers(records, group).find(StreamConsumers.RELEASED);
      holderOfReleased = holder == null ? -1 : holder.number();
    }
    return entry.owner() == holderOfReleased;
  }

  public @Nullable Pending find(StreamId id) {
    RecordReader value = records.find(keyOf(id));
    return value == null ? null : decode(id, value);
  }

  /** Adds a pending entry, or replaces the one with its ID. */
  public void put(Pending pending) {
    if (isIndexed()) {
      unindex(pending.id());
      records.put(timeKeyOf(pending), new RecordWriter());
    }
    StreamId id = pending.id();
    RecordWriter key = keyOf(id);
    long rank = records.countBefore(key);
    boolean known = records.holds(rank, key);
    long oldOwner = known ? records.valueAt(rank).number() : NOBODY;
    RecordWriter value =
        new RecordWriter()
            .number(pending.owner())
            .number(pending.deliveryTime())
            .number(pending.deliveries());
    // Owners' records sort later, so the rank stays right while they change.
    Runnable write = () -> records.putAt(rank, known, key, value);
    if (oldOwner == pending.owner()) {
      write.run();
      return;
    }
    if (oldOwner != NOBODY) {
      prepareRemoval(ownedKeyOf(oldOwner, id));
    }
    records.addBefore(ownedKeyOf(pending.owner(), id), new RecordWriter(), write);
    if (oldOwner != NOBODY) {
      records.remove(ownedKeyOf(oldOwner, id));
    }
  }

  /** Returns whether the entry was pending. */
  public boolean remove(StreamId id) {
    long rank = records.rankOf(keyOf(id));
    if (rank < 0) {
      return false;
    }
    unindex(id);
    long owner = records.valueAt(rank).number();
    records.prepareRemoval(rank, rank + 1);
    records.remove(ownedKeyOf(owner, id));
    records.remove(rank, rank + 1);
    return true;
  }

  /** Gets all the memory that it needs first, and returns how many entries there were. */
  long removeAllOf(Consumer owner) {
    Run owned = allOf(owner);
    records.prepareRemoval(owned.first, owned.first + owned.size);
    for (long i = 0; i < owned.size; i++) {
      prepareRemoval(keyOf(owned.idAt(i)));
    }
    // Each removal moves the run down by one, and so its next entry to the same index.
    for (long i = 0; i < owned.size; i++) {
      StreamId id = owned.idAt(0);
      unindex(id);
      records.remove(keyOf(id));
    }
    records.remove(owned.first - owned.size, owned.first);
    return owned.size;
  }

  private boolean isIndexed() {
    if (indexed == null) {
      indexed = records.rankOf(group.key(BY_TIME)) >= 0;
    }
    return indexed;
  }

  private void unindex(StreamId id) {
    Pending old = isIndexed() ? find(id) : null;
    if (old != null) {
      records.remove(timeKeyOf(old));
    }
  }

  private RecordWriter timeKeyOf(Pending entry) {
    return entry.id().appendTo(group.key(BY_TIME).number(entry.deliveryTime()));
  }

  private void prepareRemoval(RecordWriter key) {
    long rank = records.countBefore(key);
    records.prepareRemoval(rank, rank + 1);
  }

  private static Pending decode(StreamId id, RecordReader value) {
    return new Pending(id, value.number(), value.number(), value.number());
  }

  private RecordWriter keyOf(StreamId id) {
    return id.appendTo(group.key(PENDING));
  }

  private RecordWriter ownedKeyOf(long owner, StreamId id) {
    return id.appendTo(group.key(OWNED).number(owner));
  }
}
