package io.baton.store;

/**
 * One word of a {@link Page}: a tag (18 bits of the key's hash), the entry's address (45 bits, as
 * it is aligned), and whether the entry has a deadline. An empty bucket is zero.
 */
final class Bucket {
  static final long EMPTY = 0;
  static final int TAG_BITS = 18;

  private static final int TAG_SHIFT = Long.SIZE - TAG_BITS;
  private static final long ADDRESS_MASK = (1L << TAG_SHIFT) - 2;
  private static final long HAS_DEADLINE = 1;

  private Bucket() {}

  static long of(int tag, long entry) {
    return withTag(entry >>> 2 | (EntryBlock.hasDeadline(entry) ? HAS_DEADLINE : 0), tag);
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
    return (long) tag << TAG_SHIFT | (bucket & (ADDRESS_MASK | HAS_DEADLINE));
  }

  static long entry(long bucket) {
    return (bucket & ADDRESS_MASK) << 2;
  }

  static boolean hasDeadline(long bucket) {
    return (bucket & HAS_DEADLINE) != 0;
  }
}
