package io.baton.store;

import io.baton.store.memory.Internal;

/** What a key holds. */
public enum ValueType {
  STRING("string"),
  LIST("list"),
  SET("set"),
  SORTED_SET("zset"),
  HASH("hash"),
  STREAM("stream");

  private static final ValueType[] BY_TAG = values();

  private final String label;

  ValueType(String label) {
    this.label = label;
  }

  static ValueType ofTag(int tag) {
    return BY_TAG[tag];
  }

  /** The four bits that stand for this type in an entry. They never leave the process. */
  @SuppressWarnings("EnumOrdinal")
  @Internal
  public int tag() {
    return ordinal();
  }

  /** The name that the TYPE command reports. */
  public String label() {
    return label;
  }
}
