package io.baton.node.command.hyperloglog;

import io.baton.store.bytes.Slice;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * What one element contributes: the low 14 bits of its hash choose a register, and the position of
 * the next set bit is the least that the register must hold.
 */
record Observation(int register, int rank) {
  static final int INDEX_BITS = 14;
  static final int REGISTERS = 1 << INDEX_BITS;
  static final int MAX_RANK = Long.SIZE - INDEX_BITS + 1;

  /** The format fixes the hash: MurmurHash64A with this seed. */
  private static final long SEED = 0xadc83b19L;

  private static final long MULTIPLIER = 0xc6a4a7935bd1e995L;
  private static final int SHIFT = 47;

  static Observation of(Slice element) {
    long hash = hash(ByteBuffer.wrap(element.array(), element.offset(), element.length()));
    int rank = Math.min(Long.numberOfTrailingZeros(hash >>> INDEX_BITS) + 1, MAX_RANK);
    return new Observation((int) hash & (REGISTERS - 1), rank);
  }

  private static long hash(ByteBuffer bytes) {
    bytes.order(ByteOrder.LITTLE_ENDIAN);
    long hash = SEED ^ (bytes.remaining() * MULTIPLIER);
    while (bytes.remaining() >= Long.BYTES) {
      hash = (hash ^ (fold(bytes.getLong() * MULTIPLIER) * MULTIPLIER)) * MULTIPLIER;
    }
    if (bytes.hasRemaining()) {
      for (int shift = 0; bytes.hasRemaining(); shift += Byte.SIZE) {
        hash ^= (bytes.get() & 0xffL) << shift;
      }
      hash *= MULTIPLIER;
    }
    return fold(fold(hash) * MULTIPLIER);
  }

  private static long fold(long value) {
    return value ^ (value >>> SHIFT);
  }
}
