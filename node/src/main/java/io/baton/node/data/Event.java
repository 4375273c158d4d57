package io.baton.node.data;

/** What happened to a key, named as keyspace notifications name it. */
public record Event(Category category, String name) {
  public static final Event DEL = generic("del");
  public static final Event EXPIRE = generic("expire");
  public static final Event EXPIRED = new Event(Category.EXPIRED, "expired");
  static final Event NEW = new Event(Category.NEW_KEY, "new");
  public static final Event EVICTED = new Event(Category.EVICTED, "evicted");
  static final Event MISS = new Event(Category.KEY_MISS, "keymiss");
  public static final Event FIELDS_EXPIRED = hash("hexpired");

  /** The groups of events that can be switched on together. */
  public enum Category {
    GENERIC,
    STRING,
    LIST,
    SET,
    HASH,
    SORTED_SET,
    STREAM,
    EXPIRED,
    EVICTED,
    NEW_KEY,
    KEY_MISS
  }

  public static Event generic(String name) {
    return new Event(Category.GENERIC, name);
  }

  public static Event string(String name) {
    return new Event(Category.STRING, name);
  }

  public static Event list(String name) {
    return new Event(Category.LIST, name);
  }

  public static Event set(String name) {
    return new Event(Category.SET, name);
  }

  public static Event hash(String name) {
    return new Event(Category.HASH, name);
  }

  public static Event sortedSet(String name) {
    return new Event(Category.SORTED_SET, name);
  }

  public static Event stream(String name) {
    return new Event(Category.STREAM, name);
  }
}
