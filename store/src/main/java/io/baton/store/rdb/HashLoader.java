package io.baton.store.rdb;

import static io.baton.store.Keyspace.NO_DEADLINE;

import io.baton.store.Key;
import io.baton.store.Keyspace;
import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Slice;
import io.baton.store.hash.HashValue;
import org.jspecify.annotations.Nullable;

/** Loads a hash that RDB holds as a count and then field after field. */
final class HashLoader implements CollectionFormat.Loader {
  /** Where each field's deadline is. */
  enum Deadlines {
    NONE,
    /** Valkey: 8 bytes after the value, with -1 for none. */
    AFTER,
    /** Redis: a length before the field, with 0 for none. */
    BEFORE,
    /** The same, but 1 stands for the earliest deadline, which comes before the count. */
    BEFORE_FROM_EARLIEST
  }

  private enum Expecting {
    EARLIEST,
    COUNT,
    DEADLINE_BEFORE,
    FIELD,
    VALUE,
    DEADLINE_AFTER,
    NOTHING
  }

  private final Deadlines deadlines;
  private final StringReader fields = new StringReader();
  private final ValueReader values = new ValueReader();
  private Expecting expecting;
  private long earliest = 1;
  private long left;
  private @Nullable Slice field;
  private @Nullable Bytes value;
  private long deadline = NO_DEADLINE;

  HashLoader(Deadlines deadlines) {
    this.deadlines = deadlines;
    expecting = deadlines == Deadlines.BEFORE_FROM_EARLIEST ? Expecting.EARLIEST : Expecting.COUNT;
  }

  @Override
  public boolean advance(RdbInput in, Keyspace keyspace, Key key) throws RdbException {
    if (advanceByRun(in, keyspace, key)) {
      return expecting == Expecting.NOTHING;
    }
    expecting = read(in);
    if (expecting == Expecting.NOTHING && field != null && value != null) {
      try (HashValue hash = HashValue.edit(keyspace, key)) {
        HashFormat.add(hash, field, value, deadline, in);
      }
      left--;
      expecting = startOfField();
    }
    return expecting == Expecting.NOTHING;
  }

  private boolean advanceByRun(RdbInput in, Keyspace keyspace, Key key) throws RdbException {
    if (expecting != Expecting.FIELD
        || fields.hasBegun()
        || (deadlines != Deadlines.NONE && deadlines != Deadlines.AFTER)) {
      return false;
    }
    var plain = deadlines == Deadlines.NONE ? HashFormat.FIELDS : HashFormat.TIMED_FIELDS;
    int added = plain.load(in, left, () -> HashValue.edit(keyspace, key));
    left -= added;
    expecting = startOfField();
    return added > 0;
  }

  /** Returns what comes next, which is nothing at the end of each field. */
  private Expecting read(RdbInput in) throws RdbException {
    return switch (expecting) {
      case EARLIEST -> {
        earliest = in.readLittleEndian(Long.BYTES);
        yield Expecting.COUNT;
      }
      case COUNT -> {
        left = in.readLength();
        in.run().setExpected(left);
        yield startOfField();
      }
      case DEADLINE_BEFORE -> {
        long stored = in.readLength();
        deadline = stored == 0 ? NO_DEADLINE : earliest + stored - 1;
        yield Expecting.FIELD;
      }
      case FIELD -> {
        field = fields.advance(in);
        yield field == null ? Expecting.FIELD : Expecting.VALUE;
      }
      case VALUE -> {
        value = values.advance(in);
        if (value == null) {
          yield Expecting.VALUE;
        }
        yield deadlines == Deadlines.AFTER ? Expecting.DEADLINE_AFTER : Expecting.NOTHING;
      }
      case DEADLINE_AFTER -> {
        deadline = in.readLittleEndian(Long.BYTES);
        yield Expecting.NOTHING;
      }
      case NOTHING -> throw new IllegalStateException("the hash has ended");
    };
  }

  private Expecting startOfField() {
    if (left == 0) {
      return Expecting.NOTHING;
    }
    return switch (deadlines) {
      case NONE, AFTER -> Expecting.FIELD;
      case BEFORE, BEFORE_FROM_EARLIEST -> Expecting.DEADLINE_BEFORE;
    };
  }
}
