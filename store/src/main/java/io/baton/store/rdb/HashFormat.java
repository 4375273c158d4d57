package io.baton.store.rdb;

import static io.baton.store.Keyspace.NO_DEADLINE;

import io.baton.store.ElementRun;
import io.baton.store.Entry;
import io.baton.store.Key;
import io.baton.store.Keyspace;
import io.baton.store.bytes.ArrayBytes;
import io.baton.store.bytes.ByteSink;
import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Slice;
import io.baton.store.hash.Element;
import io.baton.store.hash.HashValue;
import io.baton.store.rdb.HashLoader.Deadlines;
import java.io.Writer;
import org.jspecify.annotations.Nullable;

/**
 * Hashes. They are written as plain fields and values, each pair followed by its deadline if any
 * field has one. A part is the RDB type and some such fields.
 */
final class HashFormat implements CollectionFormat {
  private static final int PLAIN = 4;
  private static final int ZIPMAP = 9;
  private static final int ZIPLIST = 13;
  private static final int LISTPACK = 16;

  /** Valkey's hash with deadlines. To Redis it is that of the release candidates for 7.4. */
  private static final int TIMED = 22;

  private static final int REDIS_EARLY_TIMED_LISTPACK = 23;
  private static final int REDIS_TIMED = 24;
  private static final int REDIS_TIMED_LISTPACK = 25;

  static final PlainElements<HashValue> FIELDS =
      new PlainElements<>(
          /* named= */ true, /* valued= */ true, /* numbered= */ false, HashFormat::addAll);
  static final PlainElements<HashValue> TIMED_FIELDS =
      new PlainElements<>(
          /* named= */ true, /* valued= */ true, /* numbered= */ true, HashFormat::addAll);

  @Override
  public int rdbType(Entry entry) {
    return entry.hasFieldDeadlines() ? TIMED : PLAIN;
  }

  @Override
  public Writer writer(Entry entry) {
    return fields(entry, /* counted= */ true);
  }

  @Override
  public Writer partWriter(Entry entry) {
    int type = rdbType(entry);
    Writer fields = fields(entry, /* counted= */ false);
    return (out, budgetBytes) -> {
      out.putByte(type);
      return fields.step(out, budgetBytes);
    };
  }

  @Override
  public @Nullable Loader loader(int rdbType, Rdb.Dialect dialect) {
    boolean redis = dialect == Rdb.Dialect.REDIS;
    return switch (rdbType) {
      case PLAIN -> new HashLoader(Deadlines.NONE);
      case ZIPMAP -> blob(0, ZipmapReader::new, /* timed= */ false);
      case ZIPLIST -> blob(0, ZiplistReader::new, /* timed= */ false);
      case LISTPACK -> blob(0, ListpackReader::new, /* timed= */ false);
      case TIMED -> new HashLoader(redis ? Deadlines.BEFORE : Deadlines.AFTER);
      case REDIS_EARLY_TIMED_LISTPACK ->
          redis ? blob(0, ListpackReader::new, /* timed= */ true) : null;
      case REDIS_TIMED -> redis ? new HashLoader(Deadlines.BEFORE_FROM_EARLIEST) : null;
      // The earliest deadline comes first.
      case REDIS_TIMED_LISTPACK ->
          redis ? blob(Long.BYTES, ListpackReader::new, /* timed= */ true) : null;
      default -> null;
    };
  }

  @Override
  public long tableSize(Entry entry) {
    return HashValue.of(entry).size();
  }

  @Override
  public void applyPart(RdbInput in, Keyspace keyspace, Key key) throws RdbException {
    int type = in.readByte();
    if (type != PLAIN && type != TIMED) {
      throw in.error("a part of a hash has the unknown type " + type);
    }
    try (HashValue hash = HashValue.edit(keyspace, key)) {
      (type == TIMED ? TIMED_FIELDS : FIELDS).applyPart(in, hash);
    }
  }

  private static void addAll(HashValue hash, ElementRun run, RdbInput source) throws RdbException {
    hash.prepareFor(run);
    for (int i = 0; i < run.size(); i++) {
      add(hash, run.name(i), run.value(i), run.number(i), source);
    }
  }

  static void add(HashValue hash, ArrayBytes field, Bytes value, long deadline, RdbInput source)
      throws RdbException {
    if (deadline < NO_DEADLINE) {
      throw source.error("a field has the impossible deadline " + deadline);
    }
    if (!hash.put(field, value, deadline)) {
      throw source.error("a hash has a field twice");
    }
  }

  private static Writer fields(Entry entry, boolean counted) {
    return new ElementWriter(
        HashValue.of(entry),
        counted,
        entry.hasFieldDeadlines() ? HashFormat::putTimedField : HashFormat::putField);
  }

  private static void putField(ByteSink out, Element field) {
    Rdb.putString(out, field.name());
    Rdb.putString(out, field.value());
  }

  private static void putTimedField(ByteSink out, Element field) {
    putField(out, field);
    out.putLittleEndian(field.deadline(), Long.BYTES);
  }

  private interface Opener {
    ItemReader open(Slice blob, RdbInput source) throws RdbException;
  }

  /** If it is timed, each value is followed by a deadline, or by zero. */
  private static Loader blob(int bytesToSkip, Opener opener, boolean timed) {
    return new BlobLoader(
        bytesToSkip,
        (blob, source, keyspace, key) -> {
          ItemReader items = opener.open(blob, source);
          try (HashValue hash = HashValue.edit(keyspace, key)) {
            while (items.hasNext()) {
              Slice field = items.next();
              Slice value = items.next();
              long deadline = timed ? items.nextInteger() : 0;
              add(hash, field, value, deadline == 0 ? NO_DEADLINE : deadline, source);
            }
          }
        });
  }
}
