package io.baton.store.stream;

import static java.util.Objects.requireNonNull;

import io.baton.store.bytes.ArrayBytes;
import io.baton.store.bytes.RecordWriter;
import io.baton.store.bytes.Slice;
import org.jspecify.annotations.Nullable;

/**
 * A stream's consumer groups, in the order of their names. They share one {@link SortedRecords}
 * with all that they own, so views, copies and freeing treat them like any other data. Numbers
 * stand in for the names of groups and consumers.
 *
 * <pre>
 * key                          value
 * 0, name                      group, last ID, entries read
 * group, CONSUMER, name        consumer, seen time, active time
 * group, NAME, consumer        name
 * group, PENDING, ID           consumer, delivery time, deliveries
 * group, OWNED, consumer, ID
 * </pre>
 *
 * <p>{@link PendingEntries} and {@link IdempotentIds} add indexes, which are never saved.
 */
public final class StreamGroups {
  /** In place of a number of entries that cannot be known. */
  public static final long UNKNOWN = -1;

  static final int CONSUMER = 0;
  static final int NAME = 1;
  static final int PENDING = 2;
  static final int OWNED = 3;
  static final int BY_TIME = 4;
  static final int BY_IDEMPOTENT_ID = 5;
  static final int BY_PRODUCER = 6;
  private static final int KINDS = 7;

  private static final int GROUPS = 0;

  private final SortedRecords records;

  /**
   * A group as it was when it was read.
   *
   * @param lastId the last entry that it has delivered
   * @param entriesRead how many entries the stream had been given up to that one
   */
  public record Group(long number, Slice name, StreamId lastId, long entriesRead) {
    /** Whether it is no consumer group, but the form of the stream's {@link IdempotentIds}. */
    public boolean isReserved() {
      return StreamGroups.isReserved(name);
    }

    RecordWriter key(int kind) {
      return new RecordWriter().number(number).number(kind);
    }
  }

  StreamGroups(SortedRecords records) {
    this.records = records;
  }

  public static boolean isReserved(ArrayBytes name) {
    return IdempotentIds.GROUP.compareBytes(name) == 0;
  }

  /** Null if the stream has had neither an idempotent producer nor limits of its own. */
  public @Nullable IdempotentIds idempotentIds() {
    Group group = find(IdempotentIds.GROUP);
    return group == null ? null : new IdempotentIds(records, group);
  }

  /** Forgets any idempotent IDs, and starts afresh with these limits. */
  public IdempotentIds resetIdempotentIds(IdempotentIds.Limits limits) {
    Group old = find(IdempotentIds.GROUP);
    if (old != null) {
      destroy(old);
    }
    // Having read everything, the group keeps no entry from being deleted.
    Group group = requireNonNull(create(IdempotentIds.GROUP, StreamId.MAX, UNKNOWN));
    consumers(group).create(limits.spell(), 0, 0);
    return new IdempotentIds(records, group);
  }

  /** The reserved group counts too. */
  public long count() {
    return records.countBefore(new RecordWriter().number(GROUPS + 1));
  }

  public Group at(long index) {
    RecordReader key = records.keyAt(index);
    key.number();
    Slice name = Slice.of(key.rest().toArray());
    RecordReader value = records.valueAt(index);
    return new Group(value.number(), name, value.id(), value.number());
  }

  public @Nullable Group find(ArrayBytes name) {
    long index = records.rankOf(keyOf(name));
    return index < 0 ? null : at(index);
  }

  /** Returns null if the name is taken. */
  public @Nullable Group create(ArrayBytes name, StreamId lastId, long entriesRead) {
    if (find(name) != null) {
      return null;
    }
    Group group =
        put(new Group(records.unusedNumber(), Slice.of(name.toArray()), lastId, entriesRead));
    records.useNumber();
    return group;
  }

  public Group move(Group group, StreamId lastId, long entriesRead) {
    return put(new Group(group.number(), group.name(), lastId, entriesRead));
  }

  /** Removes a group and all that it owns, in time that does not depend on how much that is. */
  public void destroy(Group group) {
    long index = records.rankOf(keyOf(group.name()));
    records.prepareRemoval(index, index + 1);
    records.remove(records.countBefore(group.key(CONSUMER)), records.countBefore(group.key(KINDS)));
    records.remove(index, index + 1);
  }

  public StreamConsumers consumers(Group group) {
    return new StreamConsumers(records, group);
  }

  public PendingEntries pending(Group group) {
    return new PendingEntries(records, group);
  }

  private Group put(Group group) {
    records.put(
        keyOf(group.name()),
        group
            .lastId()
            .appendTo(new RecordWriter().number(group.number()))
            .number(group.entriesRead()));
    return group;
  }

  private static RecordWriter keyOf(ArrayBytes name) {
    return new RecordWriter().number(GROUPS).raw(name);
  }
}
