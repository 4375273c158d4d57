package io.baton.store.stream;

import io.baton.store.memory.Memory;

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

  /** Its size never varies, so it can be rewritten without memory once an edit has succeeded. */
  static final int BYTES = 6 * Long.BYTES + 2 * Integer.BYTES;

  static StreamHeader read(long address) {
    return new StreamHeader(
        new StreamId(Memory.getLong(address), Memory.getLong(address + 8)),
        new StreamId(Memory.getLong(address + 16), Memory.getLong(address + 24)),
        Memory.getLong(address + 32),
        Memory.getLong(address + 40),
        Memory.getInt(address + 48),
        Memory.getInt(address + 52));
  }

  void write(long address) {
    Memory.putLong(address, lastId.millis());
    Memory.putLong(address + 8, lastId.sequence());
    Memory.putLong(address + 16, maxDeletedId.millis());
    Memory.putLong(address + 24, maxDeletedId.sequence());
    Memory.putLong(address + 32, entriesAdded);
    Memory.putLong(address + 40, baseMillis);
    Memory.putInt(address + 48, tailEntries);
    Memory.putInt(address + 52, tailBytes);
  }

  StreamHeader withCounters(StreamId last, StreamId maxDeleted, long added) {
    return new StreamHeader(last, maxDeleted, added, baseMillis, tailEntries, tailBytes);
  }

  /** Without entries in it, so that the next entry starts a node. */
  StreamHeader withoutTail() {
    return new StreamHeader(lastId, maxDeletedId, entriesAdded, baseMillis, 0, 0);
  }
}
