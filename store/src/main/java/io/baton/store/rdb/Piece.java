package io.baton.store.rdb;

/**
 * The kinds of record in which a slot travels. Lengths and offsets are encoded as in RDB.
 *
 * <pre>
 * STRING               key, bytes
 * EXPIRING_STRING      key, deadline (8 bytes, little-endian), bytes
 * STRING_PART          key, offset, bytes
 * COLLECTION           key, type code, bytes
 * EXPIRING_COLLECTION  key, deadline, type code, bytes
 * COLLECTION_PART      key, type code, bytes
 * </pre>
 *
 * A collection's bytes are one part in its {@link CollectionFormat}.
 */
final class Piece {
  static final int STRING = 1;
  static final int EXPIRING_STRING = 2;

  /** More of a long string. The offset is the length that the receiver must have so far. */
  static final int STRING_PART = 3;

  static final int COLLECTION = 4;
  static final int EXPIRING_COLLECTION = 5;

  /** More of a collection that the receiver must have already. */
  static final int COLLECTION_PART = 6;

  private Piece() {}
}
