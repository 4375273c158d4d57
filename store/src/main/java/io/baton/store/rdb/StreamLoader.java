package io.baton.store.rdb;

import static io.baton.store.rdb.StreamFormat.REDIS_8_8;
import static io.baton.store.rdb.StreamFormat.WITH_ACTIVE_TIME;
import static io.baton.store.rdb.StreamFormat.WITH_COUNTERS;
import static io.baton.store.rdb.StreamFormat.readShortId;
import static io.baton.store.stream.PendingEntries.NOBODY;

import io.baton.store.Key;
import io.baton.store.Keyspace;
import io.baton.store.bytes.Slice;
import io.baton.store.stream.IdempotentIds;
import io.baton.store.stream.IdempotentIds.Limits;
import io.baton.store.stream.IdempotentIds.Memo;
import io.baton.store.stream.PendingEntries;
import io.baton.store.stream.PendingEntries.Pending;
import io.baton.store.stream.StreamConsumers;
import io.baton.store.stream.StreamConsumers.Consumer;
import io.baton.store.stream.StreamGroups.Group;
import io.baton.store.stream.StreamId;
import io.baton.store.stream.StreamProgress;
import io.baton.store.stream.StreamValue;
import java.util.ArrayDeque;
import java.util.Deque;

/** Reads the grammar that {@link StreamFormat} gives, with a stack of what it expects next. */
final class StreamLoader implements CollectionFormat.Loader {
  private final int type;
  private final StringReader strings = new StringReader();
  private final Deque<Step> expected = new ArrayDeque<>();

  /** The pending entries of the present group that no consumer has named yet. */
  private long unowned;

  private long lastTurn;
  private Limits limits = Limits.DEFAULT;

  /** Reads a few bytes, and only then changes anything. */
  private interface Step {
    void take(RdbInput in, StreamValue stream) throws RdbException;
  }

  private interface StringStep {
    void take(Slice string, RdbInput in, StreamValue stream) throws RdbException;
  }

  StreamLoader(int type) {
    this.type = type;
    if (type == REDIS_8_8) {
      expect(this::limits, list(string(this::producer)), this::idempotenceCounts);
    }
    expect(list(string(this::node)), this::size, list(string(this::group)));
  }

  @Override
  public boolean advance(RdbInput in, Keyspace keyspace, Key key) throws RdbException {
    Step step = expected.pop();
    try (StreamValue stream = StreamValue.edit(keyspace, key)) {
      step.take(in, stream);
    } catch (RdbInput.Truncated e) {
      expected.push(step);
      throw e;
    }
    return expected.isEmpty();
  }

  static void setLastId(RdbInput in, StreamValue stream, StreamId id) throws RdbException {
    if (stream.lastId().isAfter(id)) {
      throw in.error("a stream has entries above its last ID");
    }
    stream.setCounters(id, stream.maxDeletedId(), stream.entriesAdded());
  }

  static Group addGroup(RdbInput in, StreamValue stream, Slice name, StreamId lastId, long read)
      throws RdbException {
    Group group = stream.groups().create(name, lastId, read);
    if (group == null) {
      throw in.error("a stream has the same group twice");
    }
    return group;
  }

  static Consumer addConsumer(
      RdbInput in, StreamConsumers consumers, Slice name, long seenTime, long activeTime)
      throws RdbException {
    if (consumers.find(name) != null) {
      throw in.error("a group has the same consumer twice");
    }
    return consumers.create(name, seenTime, activeTime);
  }

  private void node(Slice id, RdbInput source, StreamValue unused) throws RdbException {
    StreamId base = StreamNodes.idIn(id, source);
    expect(
        string(
            (items, in, stream) -> StreamNodes.load(base, new ListpackReader(items, in), stream)));
  }

  private void size(RdbInput in, StreamValue stream) throws RdbException {
    long size = in.readLength();
    StreamId lastId = readShortId(in);
    if (size != stream.size()) {
      throw in.error("a stream does not have its declared length");
    }
    setLastId(in, stream, lastId);
    if (type >= WITH_COUNTERS) {
      expect((firstId, _) -> readShortId(firstId), StreamLoader::counters);
    }
  }

  private static void counters(RdbInput in, StreamValue stream) throws RdbException {
    stream.setCounters(stream.lastId(), readShortId(in), in.readLength());
  }

  private void group(Slice name, RdbInput source, StreamValue unused) {
    expect(
        (in, stream) -> {
          StreamId lastId = readShortId(in);
          long read =
              type >= WITH_COUNTERS ? in.readLength() : StreamProgress.of(stream).addedUpTo(lastId);
          Group group = addGroup(in, stream, name, lastId, read);
          expect(this::endOfGroup);
          if (type == REDIS_8_8) {
            expect(list(released(group)));
          }
          expect(list(pending(group)), list(consumer(group)));
        });
  }

  private Step pending(Group group) {
    return (in, stream) -> {
      Pending entry = StreamFormat.readPending(in, NOBODY);
      PendingEntries pending = stream.groups().pending(group);
      if (pending.find(entry.id()) != null) {
        throw in.error("a group has the same pending entry twice");
      }
      pending.put(entry);
      unowned++;
    };
  }

  private Step consumer(Group group) {
    return string(
        (name, _, _) ->
            expect(
                (in, stream) -> {
                  long seen = in.readLittleEndian(Long.BYTES);
                  long active = type >= WITH_ACTIVE_TIME ? in.readLittleEndian(Long.BYTES) : seen;
                  StreamConsumers consumers = stream.groups().consumers(group);
                  expect(list(owned(group, addConsumer(in, consumers, name, seen, active))));
                }));
  }

  private Step owned(Group group, Consumer owner) {
    return (in, stream) -> {
      PendingEntries pending = stream.groups().pending(group);
      Pending entry = takeUnowned(in, pending);
      pending.put(
          new Pending(entry.id(), owner.number(), entry.deliveryTime(), entry.deliveries()));
    };
  }

  /** They come in the order in which they were released. */
  private Step released(Group group) {
    return (in, stream) -> {
      PendingEntries pending = stream.groups().pending(group);
      Pending entry = takeUnowned(in, pending);
      StreamConsumers consumers = stream.groups().consumers(group);
      Consumer holder = consumers.find(StreamConsumers.RELEASED);
      if (holder == null) {
        holder = consumers.create(StreamConsumers.RELEASED, 0, StreamConsumers.NEVER);
      }
      pending.put(new Pending(entry.id(), holder.number(), ++lastTurn, entry.deliveries()));
    };
  }

  private Pending takeUnowned(RdbInput in, PendingEntries pending) throws RdbException {
    Pending entry = pending.find(StreamNodes.readId(in));
    if (entry == null || entry.owner() != NOBODY) {
      throw in.error("a consumer has an entry that is not pending, or is another's");
    }
    unowned--;
    return entry;
  }

  private void endOfGroup(RdbInput in, StreamValue unused) throws RdbException {

    if (unowned != 0) {
      throw in.error("a group has pending entries without a consumer");
    }
  }

  /** Redis writes limits for every stream. One that has the default ones need not keep them. */
  private void limits(RdbInput in, StreamValue stream) throws RdbException {
    limits = new Limits(in.readLength(), in.readLength());
    if (limits.seconds() < 1
        || limits.seconds() > Limits.MAX_SECONDS
        || limits.perProducer() < 1
        || limits.perProducer() > Limits.MAX_PER_PRODUCER) {
      throw in.error("a stream has impossible limits for its idempotent IDs");
    }
    if (!limits.equals(Limits.DEFAULT)) {
      var _ = idempotentIds(stream);
    }
  }

  private void producer(Slice name, RdbInput source, StreamValue unused) {
    Slice producer = Slice.of(name.toArray());
    expect(list(string((id, _, _) -> expect(memo(producer, id)))));
  }

  private Step memo(Slice producer, Slice idempotentId) {
    return (in, stream) -> {
      Memo memo = new Memo(producer, idempotentId, readShortId(in));
      idempotentIds(stream).add(memo);
    };
  }

  private void idempotenceCounts(RdbInput in, StreamValue stream) throws RdbException {
    long added = in.readLength();
    long duplicates = in.readLength();
    if (added != 0) {
      idempotentIds(stream).addToCounts(added, duplicates);
    }
  }

  private IdempotentIds idempotentIds(StreamValue stream) {
    IdempotentIds known = stream.groups().idempotentIds();
    return known != null ? known : stream.groups().resetIdempotentIds(limits);
  }

  private Step list(Step element) {
    return (in, _) -> repeat(in.readCount(), element);
  }

  private void repeat(long times, Step element) {
    if (times > 0) {
      expect(element, (_, _) -> repeat(times - 1, element));
    }
  }

  /** The string stays valid until the next one is read. */
  private Step string(StringStep then) {
    return (in, stream) -> {
      Slice string = strings.advance(in);
      if (string == null) {
        expect(string(then));
      } else {
        then.take(string, in, stream);
      }
    };
  }

  private void expect(Step... steps) {
    for (int i = steps.length - 1; i >= 0; i--) {
      expected.push(steps[i]);
    }
  }
}
