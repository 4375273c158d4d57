package io.baton.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Slice;
import java.util.HashMap;
import java.util.Map;
import java.util.random.RandomGenerator;

/** Keys and values as Latin-1 text, which compares and prints easily and keeps every byte. */
public final class Fixtures {
  public static final int SLOTS = 4;

  /** What a key holds. */
  public record Value(String text, long deadline) {
    public static Value of(Entry entry) {
      return new Value(Fixtures.text(entry.string()), entry.deadline());
    }
  }

  private Fixtures() {}

  public static int slotOf(byte[] bytes, int offset, int length) {
    return length == 0 ? 0 : bytes[offset + length - 1] & (SLOTS - 1);
  }

  public static Key key(String name) {
    byte[] bytes = name.getBytes(ISO_8859_1);
    return Key.of(bytes, slotOf(bytes, 0, bytes.length));
  }

  public static Key key(String name, int slot) {
    return Key.of(name.getBytes(ISO_8859_1), slot);
  }

  public static Slice bytes(String text) {
    return Slice.of(text.getBytes(ISO_8859_1));
  }

  public static String text(Bytes bytes) {
    return new String(bytes.toArray(), ISO_8859_1);
  }

  public static String randomText(RandomGenerator random, int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return new String(bytes, ISO_8859_1);
  }

  /** Fills a keyspace with short, long and expiring values. */
  public static void fill(Keyspace keyspace, int count, int longest, RandomGenerator random) {
    for (int i = 0; i < count; i++) {
      int length = random.nextInt(i % 50 == 0 ? longest : Math.min(longest, 100));
      long deadline = i % 3 == 0 ? random.nextLong(1L << 50) : Keyspace.NO_DEADLINE;
      keyspace.setString(key("key:" + i), bytes(randomText(random, length)), deadline);
    }
  }

  public static Map<String, Value> contents(Keyspace keyspace) {
    Map<String, Value> found = new HashMap<>();
    long cursor = 0;
    do {
      cursor = keyspace.scan(cursor, 100, entry -> found.put(text(entry.key()), Value.of(entry)));
    } while (cursor != 0);
    assertThat(keyspace.size()).isEqualTo(found.size());
    return found;
  }

  /** Returns the number of steps that it took. */
  public static int reclaimAll(Store store) {
    int steps = 0;
    for (; store.hasGarbage(); steps++) {
      store.reclaim();
    }
    return steps;
  }
}
