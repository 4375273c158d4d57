package io.baton.store;

import io.baton.store.memory.Memory;

/** SipHash-1-3. Whoever does not know its key cannot choose keys that collide. */
final class SipHash {
  private static final int FINAL_ROUNDS = 3;

  private final long key0;
  private final long key1;

  SipHash(long key0, long key1) {
    this.key0 = key0;
    this.key1 = key1;
  }

  long hash(byte[] bytes, int offset, int length) {
    long v0 = key0 ^ 0x736f6d6570736575L;
    long v1 = key1 ^ 0x646f72616e646f6dL;
    long v2 = key0 ^ 0x6c7967656e657261L;
    long v3 = key1 ^ 0x7465646279746573L;
    int wholeWords = length / Long.BYTES;
    // The final rounds are rounds that take in a zero, so one loop serves for all.
    for (int round = 0; round <= wholeWords + FINAL_ROUNDS; round++) {
      long word = 0;
      if (round < wholeWords) {
        word = Memory.wordOf(bytes, offset + round * Long.BYTES);
      } else if (round == wholeWords) {
        word = lastWord(bytes, offset, length);
      } else if (round == wholeWords + 1) {
        v2 ^= 0xff;
      }
      v3 ^= word;
      v0 += v1;
      v1 = Long.rotateLeft(v1, 13) ^ v0;
      v0 = Long.rotateLeft(v0, 32);
      v2 += v3;
      v3 = Long.rotateLeft(v3, 16) ^ v2;
      v0 += v3;
      v3 = Long.rotateLeft(v3, 21) ^ v0;
      v2 += v1;
      v1 = Long.rotateLeft(v1, 17) ^ v2;
      v2 = Long.rotateLeft(v2, 32);
      v0 ^= word;
    }
    return v0 ^ v1 ^ v2 ^ v3;
  }

  /** The bytes that fill no whole word, under the low byte of the length. */
  private static long lastWord(byte[] bytes, int offset, int length) {
    int spare = length % Long.BYTES;
    int start = offset + length - spare;
    long word = (long) length << 56;
    for (int i = 0; i < spare; i++) {
      word |= (bytes[start + i] & 0xffL) << (Byte.SIZE * i);
    }
    return word;
  }
}
