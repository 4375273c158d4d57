package io.baton.store.rdb;

import io.baton.store.Key;
import io.baton.store.Keyspace;
import io.baton.store.bytes.Bytes;
import org.jspecify.annotations.Nullable;

/** Decodes values of any type, one after another, each in the place of whatever its key holds. */
final class ValueLoader {
  private final ValueReader strings = new ValueReader();
  private CollectionFormat.@Nullable Loader collection;
  private boolean keyCleared;

  /** Prepares for a value, and returns whether Baton can load its type. */
  boolean start(int rdbType, int version) {
    keyCleared = false;
    collection =
        rdbType == Rdb.TYPE_STRING ? null : Formats.loader(rdbType, Rdb.Dialect.of(version));
    return rdbType == Rdb.TYPE_STRING || collection != null;
  }

  /** Like {@link CollectionFormat.Loader#advance}. */
  boolean advance(RdbInput in, Keyspace keyspace, Key key, long deadline) throws RdbException {
    in.use(keyspace.store());
    if (collection == null) {
      Bytes value = strings.advance(in);
      if (value != null) {
        keyspace.setString(key, value, deadline);
      }
      return value != null;
    }
    if (!keyCleared) {
      keyspace.delete(key);
      keyCleared = true;
    }
    boolean complete = collection.advance(in, keyspace, key);
    if (complete) {
      keyspace.setDeadline(key, deadline);
    }
    return complete;
  }
}
