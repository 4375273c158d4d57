package io.baton.store.stream;

import io.baton.store.bytes.ArrayBytes;
import io.baton.store.bytes.Slice;
import java.nio.ByteBuffer;

/**
 * What a stream knows besides its entries and groups.
 *
 * @param baseMillis what the entries' IDs are stored relative to
 * @param tailEntries how many entries the last node has been given, deleted ones included
 * @param tailBytes their size
 */
record StreamHeader(
    StreamId lastId,
    StreamId maxDeletedId,
    long entriesAdded,
    long baseMillis,
    int tailEntries,
    int tailBytes) {
  static final StreamHeader NEW = new StreamHeader(StreamId.ZERO, StreamId.ZERO, 0, 0, 0, 0);

  private static final int BYTES = 6 * Long.BYTES + 2 * Integer.BYTES;

  static StreamHeader decode(ArrayBytes item) {
    ByteBuffer in = ByteBuffer.wrap(item.array(), item.offset(), BYTES);
    return new StreamHeader(
        new StreamId(in.getLong(), in.getLong()),
        new StreamId(in.getLong(), in.getLong()),
        in.getLong(),
        in.getLong(),
        in.getInt(),
        in.getInt());
  }

  /** Its size never varies, so it can be rewritten without memory once an edit has succeeded. */
  Slice encode() {
    return Slice.of(
        ByteBuffer.allocate(BYTES)
            .putLong(lastId.millis())
            .putLong(lastId.sequence())
            .putLong(maxDeletedId.millis())
            .putLong(maxDeletedId.sequence())
            .putLong(entriesAdded)
            .putLong(baseMillis)
            .putInt(tailEntries)
            .putInt(tailBytes)
            .array());
  }

  StreamHeader withCounters(StreamId last, StreamId maxDeleted, long added) {
    return new StreamHeader(last, maxDeleted, added, baseMillis, tailEntries, tailBytes);
  }

  /** Without entries in it, so that the next entry starts a node. */
  StreamHeader withoutTail() {
    return new StreamHeader(lastId, maxDeletedId, entriesAdded, baseMillis, 0, 0);
  }
}
