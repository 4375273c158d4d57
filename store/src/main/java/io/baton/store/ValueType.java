package io.baton.store;

/** What a key holds. */
public enum ValueType {
  STRING(0, "string");

  private final int tag;
  private final String label;

  ValueType(int tag, String label) {
    this.tag = tag;
    this.label = label;
  }

  static ValueType ofTag(int tag) {
    return switch (tag) {
      case 0 -> STRING;
      default -> throw new IllegalStateException("no value type has the tag " + tag);
    };
  }

  /** The four bits that stand for this type in an entry. */
  int tag() {
    return tag;
  }

  /** The name that the TYPE command reports. */
  public String label() {
    return label;
  }
}
