package io.baton.store;

/**
 * One word of a {@link Page}: a tag (17 bits of the key's hash), the entry's address (45 bits, as
 * it is aligned), and two flags. An empty bucket is zero.
 */
final class Bucket {
  static final long EMPTY = 0;
  static final int TAG_BITS = 17;

  /** The bucket was copied from a page that a view saw, which may see the entry too. */
  static final long INHERITED = 2;

  /** The entry, or something in it, has a deadline. */
  private static final long TIMED = 1;

  private static final int TAG_SHIFT = Long.SIZE - TAG_BITS;
  private static final long BELOW_TAG = (1L << TAG_SHIFT) - 1;
  private static final long ADDRESS_MASK = BELOW_TAG & ~(INHERITED | TIMED);

  private Bucket() {}

  static long of(int tag, long entry, boolean timed) {
    return withTag(entry >>> 1 | (timed ? TIMED : 0), tag);
  }

  /** A hash's tag in a page of this depth: the bits that follow those which chose the page. */
  static int tagOf(long hash, int depth) {
    return tag(hash << depth);
  }

  /** The inverse of {@link #tagOf}: a tag's bits, back in their place in a hash. */
  static long hashBits(int tag, int depth) {
    return (long) tag << TAG_SHIFT >>> depth;
  }

  static int tag(long bucket) {
    return (int) (bucket >>> TAG_SHIFT);
  }

  static long withTag(long bucket, int tag) {
    return (long) tag << TAG_SHIFT | (bucket & BELOW_TAG);
  }

  static long entry(long bucket) {
    return (bucket & ADDRESS_MASK) << 1;
  }

  static boolean isTimed(long bucket) {
    return (bucket & TIMED) != 0;
  }

  static boolean isInherited(long bucket) {
    return (bucket & INHERITED) != 0;
  }
}
