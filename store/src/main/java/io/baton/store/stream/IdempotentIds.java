package io.baton.store.stream;

import static io.baton.store.stream.StreamGroups.BY_IDEMPOTENT_ID;
import static io.baton.store.stream.StreamGroups.BY_PRODUCER;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import io.baton.store.bytes.RecordWriter;
import io.baton.store.bytes.Slice;
import io.baton.store.stream.StreamConsumers.Consumer;
import io.baton.store.stream.StreamGroups.Group;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The IDs that producers gave their recent entries, by which a stream knows an entry that is sent
 * again.
 *
 * <p>RDB 11 and older servers have no place for them, so each is the name of a consumer in a
 * reserved group. That way they are saved, moved and replicated like any group, also by a server
 * that cannot read them. A name that has neither of these forms is ignored.
 *
 * <pre>
 * "i", entry's ID (16 bytes), producer's length (4 bytes), producer, idempotent ID
 * "limits SECONDS IDS-PER-PRODUCER", whose seen and active times are the two counts
 * </pre>
 *
 * <p>{@link StreamConsumers} keeps two indexes up to date, whose values are such names. A change is
 * not undone if memory runs out midway.
 *
 * <pre>
 * group, BY_IDEMPOTENT_ID, producer, idempotent ID, entry's ID
 * group, BY_PRODUCER, producer, entry's ID, idempotent ID
 * </pre>
 */
public final class IdempotentIds {
  public static final Slice GROUP = Slice.of("__baton:idempotence__".getBytes(US_ASCII));

  private static final byte MEMO = 'i';
  private static final int MEMO_HEAD_BYTES = 1 + 2 * Long.BYTES + Integer.BYTES;
  private static final Slice AFTER_MEMOS = Slice.of(new byte[] {MEMO + 1});
  private static final Pattern LIMITS = Pattern.compile("limits ([1-9]\\d{0,8}) ([1-9]\\d{0,8})");

  private final SortedRecords records;
  private final Group group;
  private final StreamConsumers consumers;

  /** For how long after its entry's time an ID counts, and how many each producer may have. */
  public record Limits(long seconds, long perProducer) {
    public static final Limits DEFAULT = new Limits(100, 100);
    public static final int MAX_SECONDS = 86_400;
    public static final int MAX_PER_PRODUCER = 10_000;

    /** The consumer's name. */
    public Slice spell() {
      return Slice.of(("limits " + seconds + " " + perProducer).getBytes(US_ASCII));
    }

    /** The least entry whose idempotent ID still counts. */
    public StreamId oldestAt(long now) {
      return new StreamId(Math.max(now - 1000 * seconds, 0), 0);
    }
  }

  /** How many entries were added with an idempotent ID, and how many were known already. */
  public record Counts(long added, long duplicates) {}

  /** Says that a producer gave an entry this idempotent ID. */
  public record Memo(Slice producer, Slice idempotentId, StreamId entry) {
    /** The consumer's name. */
    public Slice spell() {
      ByteBuffer name =
          ByteBuffer.allocate(MEMO_HEAD_BYTES + producer.length() + idempotentId.length());
      name.put(MEMO).putLong(entry.millis()).putLong(entry.sequence()).putInt(producer.length());
      return Slice.of(name.put(producer.toArray()).put(idempotentId.toArray()).array());
    }

    private static @Nullable Memo parse(Slice spelled) {
      ByteBuffer name = ByteBuffer.wrap(spelled.toArray());
      if (name.remaining() < MEMO_HEAD_BYTES || name.get() != MEMO) {
        return null;
      }
      StreamId entry = new StreamId(name.getLong(), name.getLong());
      int length = name.getInt();
      if (length < 0 || length > name.remaining()) {
        return null;
      }
      return new Memo(
          new Slice().set(name.array(), MEMO_HEAD_BYTES, length),
          new Slice().set(name.array(), MEMO_HEAD_BYTES + length, name.remaining() - length),
          entry);
    }
  }

  IdempotentIds(SortedRecords records, Group group) {
    this.records = records;
    this.group = group;
    consumers = new StreamConsumers(records, group);
  }

  public Limits limits() {
    Consumer header = header();
    Matcher numbers =
        LIMITS.matcher(header == null ? "" : new String(header.name().toArray(), US_ASCII));
    return numbers.matches()
        ? new Limits(Long.parseLong(numbers.group(1)), Long.parseLong(numbers.group(2)))
        : Limits.DEFAULT;
  }

  public Counts counts() {
    Consumer header = header();
    // A server that cannot read the header gives it the times of a consumer that has had nothing.
    return header == null || header.activeTime() == StreamConsumers.NEVER
        ? new Counts(0, 0)
        : new Counts(header.seenTime(), header.activeTime());
  }

  public void addToCounts(long added, long duplicates) {
    Consumer header = header();
    if (header != null) {
      Counts old = counts();
      consumers.setTimes(header, old.added + added, old.duplicates + duplicates);
    }
  }

  /** Its time may have passed. */
  public @Nullable Memo find(Slice producer, Slice idempotentId) {
    return firstWith(sized(sized(group.key(BY_IDEMPOTENT_ID), producer), idempotentId));
  }

  public @Nullable Memo oldestOf(Slice producer) {
    return firstWith(producerKey(producer));
  }

  public long countOf(Slice producer) {
    return endOf(producerKey(producer)) - records.countBefore(producerKey(producer));
  }

  public @Nullable Memo oldest() {
    List<Consumer> all = consumers.all();
    return all.isEmpty() ? null : Memo.parse(all.getFirst().name());
  }

  /** How many IDs belong to this entry or a later one. */
  public long countFrom(StreamId entry) {
    return consumers.countBefore(AFTER_MEMOS)
        - consumers.countBefore(new Memo(Slice.EMPTY, Slice.EMPTY, entry).spell());
  }

  /** How many producers have one of those. */
  public long producersFrom(StreamId entry) {
    long count = 0;
    long end = records.countBefore(group.key(BY_PRODUCER + 1));
    for (long rank = records.countBefore(group.key(BY_PRODUCER)); rank < end; ) {
      rank = endOf(producerKey(memoAt(rank).producer()));
      count += entry.isAfter(memoAt(rank - 1).entry()) ? 0 : 1;
    }
    return count;
  }

  public void add(Memo memo) {
    Slice name = memo.spell();
    if (consumers.find(name) == null) {
      consumers.create(name, 0, StreamConsumers.NEVER);
    }
  }

  /** The memo must be present. */
  public void remove(Memo memo) {
    consumers.delete(requireNonNull(consumers.find(memo.spell())));
  }

  /** Adds a consumer that another node has added, and counts it if it is a memo. */
  public void replay(Slice name) {
    consumers.create(name, 0, 0);
    addToCounts(Memo.parse(name) == null ? 0 : 1, 0);
  }

  void index(Slice name) {
    keysOf(name).forEach(key -> records.put(key, new RecordWriter().raw(name)));
  }

  void unindex(Slice name) {
    keysOf(name).forEach(records::remove);
  }

  private List<RecordWriter> keysOf(Slice name) {
    Memo memo = Memo.parse(name);
    if (memo == null) {
      return List.of();
    }
    RecordWriter byId = sized(sized(group.key(BY_IDEMPOTENT_ID), memo.producer), memo.idempotentId);
    return List.of(
        memo.entry.appendTo(byId),
        sized(memo.entry.appendTo(producerKey(memo.producer)), memo.idempotentId));
  }

  private @Nullable Consumer header() {
    List<Consumer> all = consumers.all();
    return all.isEmpty() ? null : all.getLast();
  }

  private @Nullable Memo firstWith(RecordWriter prefix) {
    long first = records.countBefore(prefix);
    return first < endOf(prefix) ? memoAt(first) : null;
  }

  /** The rank after the keys that start with a prefix, which it uses up. */
  private long endOf(RecordWriter prefix) {
    return records.countBefore(StreamId.MAX.appendTo(prefix).number(-1));
  }

  private Memo memoAt(long rank) {
    return requireNonNull(Memo.parse(records.valueAt(rank).rest()));
  }

  private RecordWriter producerKey(Slice producer) {
    return sized(group.key(BY_PRODUCER), producer);
  }

  private static RecordWriter sized(RecordWriter key, Slice text) {
    return key.number(text.length()).raw(text);
  }
}
