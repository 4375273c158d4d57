package io.baton.store.rdb;

import io.baton.store.ValueType;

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
 * DATABASE             index, 1 if it is whole and else 0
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

  /** Where the rest of a chunk belongs. Each chunk begins in database 0. */
  static final int DATABASE = 7;

  // A size hint is an EXPIRING_COLLECTION without elements, with a count in place of the deadline.
  // It creates nothing, so a release that knows no hints passes over it. Its type says what it
  // counts: the keys of its key's slot, or the elements of its key.
  static final ValueType KEYS_HINT = ValueType.LIST;
  static final ValueType ELEMENTS_HINT = ValueType.SET;

  /** A smaller table is cheaper to grow than to announce. */
  static final int MIN_HINT = 16;

  private Piece() {}
}
