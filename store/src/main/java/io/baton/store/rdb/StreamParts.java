package io.baton.store.rdb;

import static io.baton.store.rdb.NestedWriter.once;
import static io.baton.store.rdb.NestedWriter.times;

import io.baton.store.bytes.ByteSink;
import io.baton.store.bytes.Slice;
import io.baton.store.stream.PendingEntries;
import io.baton.store.stream.StreamConsumers.Consumer;
import io.baton.store.stream.StreamEntries;
import io.baton.store.stream.StreamGroups;
import io.baton.store.stream.StreamGroups.Group;
import io.baton.store.stream.StreamId;
import io.baton.store.stream.StreamValue;
import java.util.List;

/**
 * The records in which a stream moves. Their fields are those of {@link StreamFormat}.
 *
 * <pre>
 * NODE      a node
 * COUNTERS  last ID, greatest deleted ID, entries added
 * GROUP     name, last ID, entries read
 * CONSUMER  group's name, name, seen time, active time
 * PENDING   group's name, consumer's name, their number, pending entries
 * </pre>
 */
final class StreamParts {
  private static final int NODE = 1;
  private static final int COUNTERS = 2;
  private static final int GROUP = 3;
  private static final int CONSUMER = 4;
  private static final int PENDING = 5;

  private static final int PENDING_PER_RECORD = 128;

  private final StreamValue stream;
  private final NestedWriter writer = new NestedWriter();

  private StreamParts(StreamValue stream) {
    this.stream = stream;
  }

  static CollectionFormat.Writer writer(StreamValue stream) {
    StreamParts parts = new StreamParts(stream);
    StreamEntries entries = stream.entries();
    ListpackWriter items = new ListpackWriter();
    return parts.writer.next(
        times(
            entries.nodeCount(),
            (out, node) -> {
              out.putByte(NODE);
              StreamNodes.write(out, entries, node, items);
            }),
        once(parts::putCounters),
        times(stream.groups().count(), parts::putGroup));
  }

  static void apply(RdbInput in, StreamValue stream) throws RdbException {
    while (in.remaining() > 0) {
      int kind = in.readByte();
      switch (kind) {
        case NODE -> {
          StreamId base = StreamNodes.idIn(string(in), in);
          StreamNodes.load(base, new ListpackReader(string(in), in), stream);
        }
        case COUNTERS -> {
          StreamLoader.setLastId(in, stream, StreamFormat.readShortId(in));
          stream.setCounters(stream.lastId(), StreamFormat.readShortId(in), in.readLength());
        }
        case GROUP ->
            StreamLoader.addGroup(
                in, stream, string(in), StreamFormat.readShortId(in), in.readLength());
        case CONSUMER ->
            StreamLoader.addConsumer(
                in,
                stream.groups().consumers(readGroup(in, stream.groups())),
                string(in),
                in.readLittleEndian(Long.BYTES),
                in.readLittleEndian(Long.BYTES));
        case PENDING -> applyPending(in, stream.groups());
        default -> throw in.error("unknown kind of stream record " + kind);
      }
    }
  }

  private void putCounters(ByteSink out) {
    out.putByte(COUNTERS);
    StreamFormat.putShortId(out, stream.lastId());
    StreamFormat.putShortId(out, stream.maxDeletedId());
    Rdb.putLength(out, stream.entriesAdded());
  }

  private void putGroup(ByteSink head, long index) {
    Group group = stream.groups().at(index);
    List<Consumer> consumers = stream.groups().consumers(group).all();
    head.putByte(GROUP);
    StreamFormat.putGroupHead(head, group);
    writer.next(
        times(consumers.size(), (out, i) -> putConsumer(out, group, consumers.get((int) i))));
  }

  private void putConsumer(ByteSink head, Group group, Consumer consumer) {
    head.putByte(CONSUMER);
    Rdb.putString(head, group.name());
    StreamFormat.putConsumerHead(head, consumer);
    PendingEntries.Run owned = stream.groups().pending(group).allOf(consumer);
    writer.next(
        times(
            Math.ceilDiv(owned.size(), PENDING_PER_RECORD),
            (out, record) -> {
              long first = record * PENDING_PER_RECORD;
              long count = Math.min(owned.size() - first, PENDING_PER_RECORD);
              out.putByte(PENDING);
              Rdb.putString(out, group.name());
              Rdb.putString(out, consumer.name());
              Rdb.putLength(out, count);
              for (long i = 0; i < count; i++) {
                StreamFormat.putPending(out, owned.get(first + i));
              }
            }));
  }

  private static void applyPending(RdbInput in, StreamGroups groups) throws RdbException {
    Group group = readGroup(in, groups);
    Consumer owner = groups.consumers(group).find(string(in));
    if (owner == null) {
      throw in.error("a piece continues a consumer that is absent");
    }
    PendingEntries pending = groups.pending(group);
    for (long left = in.readCount(); left > 0; left--) {
      pending.put(StreamFormat.readPending(in, owner.number()));
    }
  }

  private static Group readGroup(RdbInput in, StreamGroups groups) throws RdbException {
    Group group = groups.find(string(in));
    if (group == null) {
      throw in.error("a piece continues a consumer group that is absent");
    }
    return group;
  }

  private static Slice string(RdbInput in) throws RdbException {
    return in.readPlainString(new Slice());
  }
}
