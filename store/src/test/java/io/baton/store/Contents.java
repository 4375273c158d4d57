package io.baton.store;

import static io.baton.store.Fixtures.text;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.store.Fixtures.Value;
import io.baton.store.hash.HashValue;
import io.baton.store.hash.SetValue;
import io.baton.store.hash.UnorderedValue;
import java.util.HashMap;
import java.util.Map;

/** Hashes and sets as plain maps, in which a member of a set has an empty value. */
public final class Contents {
  private Contents() {}

  public static Map<String, Value> of(Entry entry) {
    return of(entry.type() == ValueType.HASH ? HashValue.of(entry) : SetValue.of(entry));
  }

  public static Map<String, Value> of(UnorderedValue value) {
    Map<String, Value> found = new HashMap<>();
    value.forEach(e -> found.put(text(e.name()), new Value(text(e.value()), e.deadline())));
    assertThat(value.liveSize()).isEqualTo(found.size());
    return found;
  }

  public static Map<String, Map<String, Value>> of(Keyspace keyspace) {
    Map<String, Map<String, Value>> found = new HashMap<>();
    keyspace.scan(0, Integer.MAX_VALUE, entry -> found.put(text(entry.key()), of(entry)));
    return found;
  }
}
