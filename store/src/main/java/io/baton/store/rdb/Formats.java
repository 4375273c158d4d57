package io.baton.store.rdb;

import io.baton.store.Entry;
import io.baton.store.ValueType;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The format of each type of collection. */
final class Formats {
  /** A type's {@code code} names it in pieces, and so never changes. */
  record Known(int code, ValueType type, CollectionFormat format) {}

  private static final List<Known> ALL = all();

  private Formats() {}

  private static List<Known> all() {
    List<Known> all = new ArrayList<>();
    all.add(new Known(1, ValueType.LIST, new ListFormat()));

    all.add(new Known(2, ValueType.SET, new SetFormat()));

    all.add(new Known(3, ValueType.SORTED_SET, new SortedSetFormat()));

    all.add(new Known(4, ValueType.HASH, new HashFormat()));

    all.add(new Known(5, ValueType.STREAM, new StreamFormat()));

    return List.copyOf(all);
  }

  static Known of(ValueType type) {
    for (Known known : ALL) {
      if (known.type() == type) {
        return known;
      }
    }
    throw new IllegalArgumentException("a " + type.label() + " has no collection format");
  }

  static @Nullable Known withCode(int code) {
    for (Known known : ALL) {
      if (known.code() == code) {
        return known;
      }
    }
    return null;
  }

  static int rdbType(Entry entry) {
    return entry.type() == ValueType.STRING
        ? Rdb.TYPE_STRING
        : of(entry.type()).format().rdbType(entry);
  }

  /** Returns null for a string, and for a type that Baton cannot load. */
  static CollectionFormat.@Nullable Loader loader(int rdbType, Rdb.Dialect dialect) {
    for (Known known : ALL) {
      CollectionFormat.Loader loader = known.format().loader(rdbType, dialect);
      if (loader != null) {
        return loader;
      }
    }
    return null;
  }
}
