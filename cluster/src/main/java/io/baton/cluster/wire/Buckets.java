package io.baton.cluster.wire;

import java.util.BitSet;

/**
 * Hashes subscriptions into a fixed number of buckets, which is all that a publishing node learns
 * of them. Its memory and its work for a message are then the same however many there are. A
 * collision costs one needless packet, since the receiver does the exact matching.
 */
public final class Buckets {
  private static final int BITS = 16;

  /** Channels have the lower half of the buckets, and patterns the upper. */
  private static final int FIRST_OF_PATTERNS = 1 << BITS;

  static final int COUNT = 2 * FIRST_OF_PATTERNS;

  private static final int LONGEST_PREFIX = 32;
  private static final long EMPTY_HASH = 0xcbf29ce484222325L;

  private Buckets() {}

  public static int ofChannel(byte[] channel) {
    long hash = EMPTY_HASH;
    for (byte next : channel) {
      hash = extend(hash, next);
    }
    return bucket(hash);
  }

  /** A pattern counts as the plain text that it starts with. */
  public static int ofPattern(byte[] pattern) {
    long hash = EMPTY_HASH;
    int limit = Math.min(pattern.length, LONGEST_PREFIX);
    for (int i = 0; i < limit && "*?[\\".indexOf(pattern[i]) < 0; i++) {
      hash = extend(hash, pattern[i]);
    }
    return FIRST_OF_PATTERNS + bucket(hash);
  }

  /** Whether a pattern in one of these buckets could match a channel. */
  public static boolean hasPatternFor(BitSet buckets, byte[] channel) {
    if (buckets.length() <= FIRST_OF_PATTERNS) {
      return false;
    }
    long hash = EMPTY_HASH;
    for (int i = 0; !buckets.get(FIRST_OF_PATTERNS + bucket(hash)); i++) {
      if (i == Math.min(channel.length, LONGEST_PREFIX)) {
        return false;
      }
      hash = extend(hash, channel[i]);
    }
    return true;
  }

  /** A step of FNV-1a. */
  private static long extend(long hash, byte next) {
    return (hash ^ Byte.toUnsignedInt(next)) * 0x100000001b3L;
  }

  private static int bucket(long hash) {
    return (int) ((hash * 0x9e3779b97f4a7c15L) >>> (Long.SIZE - BITS));
  }
}
