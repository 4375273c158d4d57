package io.baton.store.stream;

import static io.baton.store.stream.StreamGroups.CONSUMER;
import static io.baton.store.stream.StreamGroups.NAME;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import io.baton.store.bytes.ArrayBytes;
import io.baton.store.bytes.RecordWriter;
import io.baton.store.bytes.Slice;
import io.baton.store.stream.StreamGroups.Group;
import java.util.AbstractList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The consumers of one group. */
public final class StreamConsumers {
  /** The active time of a consumer that has been given nothing. */
  public static final long NEVER = -1;

  /**
   * The consumer that holds the entries which XNACK has released. RDB 11 and older servers know no
   * entry without one.
   */
  public static final Slice RELEASED = Slice.of("__baton:released__".getBytes(US_ASCII));

  private final SortedRecords records;
  private final Group group;

  /**
   * A consumer as it was when it was read.
   *
   * @param seenTime when it last asked for entries
   * @param activeTime when it last got some
   */
  public record Consumer(long number, Slice name, long seenTime, long activeTime) {
    public boolean isReserved() {
      return StreamConsumers.isReserved(name);
    }
  }

  StreamConsumers(SortedRecords records, Group group) {
    this.records = records;
    this.group = group;
  }

  public static boolean isReserved(ArrayBytes name) {
    return RELEASED.compareBytes(name) == 0;
  }

  /** A view in the order of their names, valid until the stream's groups change. */
  public List<Consumer> all() {
    long first = records.countBefore(group.key(CONSUMER));
    int size = Math.toIntExact(records.countBefore(group.key(CONSUMER + 1)) - first);
    return new AbstractList<>() {
      @Override
      public Consumer get(int index) {
        return at(first + index);
      }

      @Override
      public int size() {
        return size;
      }
    };
  }

  public @Nullable Consumer find(ArrayBytes name) {
    long rank = records.rankOf(keyOf(name));
    return rank < 0 ? null : at(rank);
  }

  /** The result is valid until the stream's groups are next used. */
  public Slice nameOf(long number) {
    return requireNonNull(records.find(nameKeyOf(number))).rest();
  }

  /** The name must not be taken. */
  public Consumer create(ArrayBytes name, long seenTime, long activeTime) {
    Consumer consumer =
        new Consumer(records.unusedNumber(), Slice.of(name.toArray()), seenTime, activeTime);
    records.addBefore(
        nameKeyOf(consumer.number()),
        new RecordWriter().raw(name),
        () -> records.put(keyOf(name), valueOf(consumer)));
    records.useNumber();
    if (group.isReserved()) {
      new IdempotentIds(records, group).index(consumer.name());
    }
    return consumer;
  }

  public void setTimes(Consumer consumer, long seenTime, long activeTime) {
    Consumer changed = new Consumer(consumer.number(), consumer.name(), seenTime, activeTime);
    if (!changed.equals(consumer)) {
      records.put(keyOf(consumer.name()), valueOf(changed));
    }
  }

  /** Removes a consumer with its pending entries, and returns their number. */
  public long delete(Consumer consumer) {
    List<RecordWriter> keys = List.of(keyOf(consumer.name()), nameKeyOf(consumer.number()));
    for (RecordWriter key : keys) {
      long rank = records.rankOf(key);
      records.prepareRemoval(rank, rank + 1);
    }
    long pending = new PendingEntries(records, group).removeAllOf(consumer);
    keys.forEach(records::remove);
    if (group.isReserved()) {
      new IdempotentIds(records, group).unindex(consumer.name());
    }
    return pending;
  }

  /** How many consumers have a name below this one. */
  long countBefore(ArrayBytes name) {
    return records.countBefore(keyOf(name)) - records.countBefore(group.key(CONSUMER));
  }

  private Consumer at(long rank) {
    RecordReader key = records.keyAt(rank);
    key.number();
    key.number();
    Slice name = Slice.of(key.rest().toArray());
    RecordReader value = records.valueAt(rank);
    return new Consumer(value.number(), name, value.number(), value.number());
  }

  private RecordWriter keyOf(ArrayBytes name) {
    return group.key(CONSUMER).raw(name);
  }

  private RecordWriter nameKeyOf(long number) {
    return group.key(NAME).number(number);
  }

  private static RecordWriter valueOf(Consumer consumer) {
    return new RecordWriter()
        .number(consumer.number())
        .number(consumer.seenTime())
        .number(consumer.activeTime());
  }
}
