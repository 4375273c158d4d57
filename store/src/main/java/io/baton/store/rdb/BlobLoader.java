package io.baton.store.rdb;

import io.baton.store.Key;
import io.baton.store.Keyspace;
import io.baton.store.bytes.Slice;

/** Loads a small collection that RDB holds in one string, such as a listpack. */
final class BlobLoader implements CollectionFormat.Loader {
  interface Decoder {
    /** The source is where the blob came from, and gives errors their offset. */
    void addAll(Slice blob, RdbInput source, Keyspace keyspace, Key key) throws RdbException;
  }

  private final StringReader strings = new StringReader();
  private final Decoder decoder;
  private int bytesToSkip;

  /** Some types have a few bytes before the string that Baton does not need. */
  BlobLoader(int bytesToSkip, Decoder decoder) {
    this.bytesToSkip = bytesToSkip;
    this.decoder = decoder;
  }

  @Override
  public boolean advance(RdbInput in, Keyspace keyspace, Key key) throws RdbException {
    if (bytesToSkip > 0) {
      in.take(bytesToSkip);
      bytesToSkip = 0;
      return false;
    }
    Slice blob = strings.advance(in);
    if (blob != null) {
      decoder.addAll(blob, in, keyspace, key);
    }
    return blob != null;
  }
}
