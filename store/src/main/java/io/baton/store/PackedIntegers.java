package io.baton.store;

/**
 * A small set of numbers in its key's block, sorted, each as wide as the widest. The first two
 * bytes hold that width above {@link Packed#MAX_COUNT}.
 */
final class PackedIntegers {
  private PackedIntegers() {}

  /** Whether the packed value at this address has this form. */
  static boolean isAt(long address) {
    return Memory.getUnsignedShort(address) > Packed.MAX_COUNT;
  }
}
