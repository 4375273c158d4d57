package io.baton.store.stream;

import static io.baton.store.stream.StreamGroups.OWNED;
import static io.baton.store.stream.StreamGroups.PENDING;
import static java.util.Objects.requireNonNull;

import io.baton.store.bytes.RecordWriter;
import io.baton.store.stream.StreamConsumers.Consumer;
import io.baton.store.stream.StreamGroups.Group;
import org.jspecify.annotations.Nullable;

/** The entries that one group has delivered and that have not been acknowledged. */
public final class PendingEntries {
  /** The owner of an entry whose consumer has not been loaded yet. */
  public static final long NOBODY = 0;

  private final SortedRecords records;
  private final Group group;

  /** The owner is a consumer's number. The stream may no longer have the entry. */
  public record Pending(StreamId id, long owner, long deliveryTime, long deliveries) {
    public long idleMillis(long now) {
      return Math.max(now - deliveryTime, 0);
    }
  }

  /** Pending entries in the order of their IDs, valid until the stream's groups change. */
  public final class Run {
    private final long first;
    private final long size;
    private final boolean ofOneOwner;

    private Run(RecordWriter from, RecordWriter to, boolean ofOneOwner) {
      this.ofOneOwner = ofOneOwner;
      first = records.countBefore(from);
      size = records.countBefore(to) - first;
    }

    public long size() {
      return size;
    }

    public StreamId idAt(long index) {
      RecordReader key = records.keyAt(first + index);
      for (int numbers = ofOneOwner ? 3 : 2; numbers > 0; numbers--) {
        key.number();
      }
      return key.id();
    }

    public Pending get(long index) {
      StreamId id = idAt(index);
      return ofOneOwner ? requireNonNull(find(id)) : decode(id, records.valueAt(first + index));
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

  public @Nullable Pending find(StreamId id) {
    RecordReader value = records.find(keyOf(id));
    return value == null ? null : decode(id, value);
  }

  /** Adds a pending entry, or replaces the one with its ID. */
  public void put(Pending pending) {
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
      records.remove(keyOf(owned.idAt(0)));
    }
    records.remove(owned.first - owned.size, owned.first);
    return owned.size;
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
