package io.baton.lua.vm;

import org.jspecify.annotations.Nullable;

/**
 * A string of bytes, held as a Java string with one character for each. The JVM stores those in a
 * byte apiece, and compares and searches them with vector instructions.
 */
public final class Str extends Value {
  static final int OVERHEAD_BYTES = 56;

  private final String text;
  private int hash;

  /**
   * A string that is not charged to a heap: see {@link Heap#string} for those that scripts make.
   */
  public Str(String text) {
    this.text = text;
  }

  public int length() {
    return text.length();
  }

  @Override
  public String type() {
    return "string";
  }

  @Override
  public String text() {
    return text;
  }

  @Override
  public boolean sameAs(Value other) {
    // Keys of a table have their hashes, which tell most of them apart.
    return other instanceof Str string
        && (hash == string.hash || hash == 0 || string.hash == 0)
        && text.equals(string.text);
  }

  @Override
  public @Nullable Num asNumber() {
    return NumberText.parse(text);
  }

  /** The hash is Valkey's, so that {@code pairs} and {@code cjson.encode} order keys as it does. */
  @Override
  int home(int nodes) {
    if (hash == 0) {
      hash = murmur3(text);
    }
    return hash & (nodes - 1);
  }

  /** The 32-bit MurmurHash3, seeded with the length. */
  private static int murmur3(String text) {
    int length = text.length();
    int mixed = length;
    int word = 0;
    for (int i = 0; i < length; i++) {
      // A shift counts only its lowest five bits.
      word |= text.charAt(i) << (Byte.SIZE * i);
      if (i % Integer.BYTES == Integer.BYTES - 1) {
        mixed = Integer.rotateLeft(mixed ^ scramble(word), 13) * 5 + 0xe6546b64;
        word = 0;
      }
    }
    mixed ^= scramble(word) ^ length;
    mixed = (mixed ^ (mixed >>> 16)) * 0x85ebca6b;
    mixed = (mixed ^ (mixed >>> 13)) * 0xc2b2ae35;
    return mixed ^ (mixed >>> 16);
  }

  private static int scramble(int word) {
    return Integer.rotateLeft(word * 0xcc9e2d51, 15) * 0x1b873593;
  }
}
