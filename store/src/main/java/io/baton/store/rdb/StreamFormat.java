package io.baton.store.rdb;

import static io.baton.store.rdb.NestedWriter.once;
import static io.baton.store.rdb.NestedWriter.times;

import io.baton.store.Entry;
import io.baton.store.Key;
import io.baton.store.Keyspace;
import io.baton.store.bytes.ByteSink;
import io.baton.store.stream.PendingEntries;
import io.baton.store.stream.PendingEntries.Pending;
import io.baton.store.stream.StreamConsumers.Consumer;
import io.baton.store.stream.StreamEntries;
import io.baton.store.stream.StreamGroups;
import io.baton.store.stream.StreamGroups.Group;
import io.baton.store.stream.StreamId;
import io.baton.store.stream.StreamValue;
import java.io.Writer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A stream in RDB. Every list starts with its length, and brackets mark what later types added.
 *
 * <pre>
 * stream    nodes, size, last ID, [19: first ID, greatest deleted ID, entries added], groups,
 *           [27: seconds, IDs per producer, producers, IDs added, duplicates]
 * group     name, last ID, [19: entries read], pending entries, consumers, [27: released IDs]
 * pending   ID, delivery time, deliveries
 * producer  name, pairs of an idempotent ID and an entry's ID
 * consumer  name, seen time, [21: active time], IDs of its pending entries
 * </pre>
 */
final class StreamFormat implements CollectionFormat {
  static final int FIRST = 15;
  static final int WITH_COUNTERS = 19;
  static final int WITH_ACTIVE_TIME = 21;
  static final int REDIS_8_8 = 27;

  @Override
  public int rdbType(Entry entry) {
    return WITH_ACTIVE_TIME;
  }

  @Override
  public Writer writer(Entry entry) {
    StreamValue stream = StreamValue.of(entry);
    StreamEntries entries = stream.entries();
    StreamGroups groups = stream.groups();
    ListpackWriter items = new ListpackWriter();
    NestedWriter writer = new NestedWriter();
    return writer.next(
        once(out -> Rdb.putLength(out, entries.nodeCount())),
        times(entries.nodeCount(), (out, node) -> StreamNodes.write(out, entries, node, items)),
        once(out -> putCounters(out, stream)),
        times(groups.count(), (out, index) -> putGroup(out, groups, groups.at(index), writer)));
  }

  @Override
  public @Nullable Loader loader(int rdbType, Rdb.Dialect dialect) {
    return switch (rdbType) {
      case FIRST, WITH_COUNTERS, WITH_ACTIVE_TIME -> new StreamLoader(rdbType);
      case REDIS_8_8 -> dialect == Rdb.Dialect.REDIS ? new StreamLoader(rdbType) : null;
      default -> null;
    };
  }

  @Override
  public Writer partWriter(Entry entry) {
    return StreamParts.writer(StreamValue.of(entry));
  }

  @Override
  public void applyPart(RdbInput in, Keyspace keyspace, Key key) throws RdbException {
    try (StreamValue stream = StreamValue.edit(keyspace, key)) {
      StreamParts.apply(in, stream);
    }
  }

  /** Outside nodes and pending entries, an ID is written as two lengths. */
  static void putShortId(ByteSink out, StreamId id) {
    Rdb.putLength(out, id.millis());
    Rdb.putLength(out, id.sequence());
  }

  static StreamId readShortId(RdbInput in) throws RdbException {
    return new StreamId(in.readLength(), in.readLength());
  }

  static void putGroupHead(ByteSink out, Group group) {
    Rdb.putString(out, group.name());
    putShortId(out, group.lastId());
    Rdb.putLength(out, group.entriesRead());
  }

  static void putConsumerHead(ByteSink out, Consumer consumer) {
    Rdb.putString(out, consumer.name());
    out.putLittleEndian(consumer.seenTime(), Long.BYTES);
    out.putLittleEndian(consumer.activeTime(), Long.BYTES);
  }

  static void putPending(ByteSink out, Pending pending) {
    StreamNodes.putId(out, pending.id());
    out.putLittleEndian(pending.deliveryTime(), Long.BYTES);
    Rdb.putLength(out, pending.deliveries());
  }

  static Pending readPending(RdbInput in, long owner) throws RdbException {
    return new Pending(
        StreamNodes.readId(in), owner, in.readLittleEndian(Long.BYTES), in.readLength());
  }

  private static void putCounters(ByteSink out, StreamValue stream) {
    Rdb.putLength(out, stream.size());
    putShortId(out, stream.lastId());
    putShortId(out, stream.firstId());
    putShortId(out, stream.maxDeletedId());
    Rdb.putLength(out, stream.entriesAdded());
    Rdb.putLength(out, stream.groups().count());
  }

  private static void putGroup(
      ByteSink head, StreamGroups groups, Group group, NestedWriter writer) {
    PendingEntries pending = groups.pending(group);
    PendingEntries.Run all = pending.all();
    List<Consumer> consumers = groups.consumers(group).all();
    putGroupHead(head, group);
    Rdb.putLength(head, all.size());
    writer.next(
        times(all.size(), (out, index) -> putPending(out, all.get(index))),
        once(out -> Rdb.putLength(out, consumers.size())),
        times(
            consumers.size(),
            (out, index) -> putConsumer(out, consumers.get((int) index), pending, writer)));
  }

  private static void putConsumer(
      ByteSink head, Consumer consumer, PendingEntries pending, NestedWriter writer) {
    PendingEntries.Run owned = pending.allOf(consumer);
    putConsumerHead(head, consumer);
    Rdb.putLength(head, owned.size());
    writer.next(times(owned.size(), (out, index) -> StreamNodes.putId(out, owned.idAt(index))));
  }
}
