package io.baton.store;

/**
 * Keeps the 24 bits in which each key records its use, for eviction. The bits stay with a key
 * through every write and through RENAME. Views do not keep them: they change in place.
 */
public interface UsageRule {
  /** Leaves the bits alone. */
  UsageRule NONE =
      new UsageRule() {
        @Override
        public int created() {
          return 0;
        }

        @Override
        public int touched(int usage) {
          return usage;
        }
      };

  /** The bits of a new key. */
  int created();

  /**
   * The bits after {@link Entry#touch}, and after {@link Keyspace#setString} on an existing key,
   * the one write that needs no look-up first.
   */
  int touched(int usage);
}
