package io.baton.store.rdb;

import io.baton.store.Entry;
import io.baton.store.Key;
import io.baton.store.Keyspace;
import io.baton.store.bytes.ByteSink;
import org.jspecify.annotations.Nullable;

/**
 * How one type of collection is written and read: in RDB files and DUMP payloads, and as the parts
 * in which a slot moves. {@link Formats} lists the types.
 */
interface CollectionFormat {
  /** Writes a value a little at a time. Its entry stays valid until the last step. */
  interface Writer {
    /** Appends about {@code budgetBytes}, and returns whether the value is complete. */
    boolean step(ByteSink out, int budgetBytes);
  }

  /** Builds one value from its RDB form. If it has no elements, the key stays absent. */
  interface Loader {
    /**
     * Takes one number, one {@link StringReader#advance} or some whole elements from the input. If
     * that is {@link RdbInput.Truncated} nothing has changed, and the same bytes are offered again.
     * Damage and duplicates are refused with {@link RdbInput#error}.
     *
     * @return whether the value is complete
     */
    boolean advance(RdbInput in, Keyspace keyspace, Key key) throws RdbException;
  }

  /** The RDB type in which {@link #writer} writes this value. */
  int rdbType(Entry entry);

  /** Writes what follows the key in an RDB file. */
  Writer writer(Entry entry);

  /** Returns null if the RDB type is not one of this collection's. */
  @Nullable Loader loader(int rdbType, Rdb.Dialect dialect);

  /** How many entries the value's table has, or 0 if its type has none. */
  default long tableSize(Entry entry) {
    return 0;
  }

  /** Each step writes one part, which {@link #applyPart} can apply knowing no other. */
  Writer partWriter(Entry entry);

  /** Adds all of the input, one part, to a key. For the first part the key is absent. */
  void applyPart(RdbInput in, Keyspace keyspace, Key key) throws RdbException;
}
