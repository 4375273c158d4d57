package io.baton.transfer;

import com.dynatrace.hash4j.hashing.Hashing;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.LongStream;

/**
 * The keys that a target had before a merge and that the source has not replaced, by their 64-bit
 * hashes. They must stay when a slot that has moved in the source is copied again.
 */
final class OwnKeys {
  static final OwnKeys NONE = new OwnKeys(new long[0]);

  private final long[] hashes;
  private final BitSet replaced = new BitSet();

  private OwnKeys(long[] sorted) {
    hashes = sorted;
  }

  static OwnKeys of(Deployment target) throws IOException {
    LongStream.Builder hashes = LongStream.builder();
    try (PrimaryConnections primaries = PrimaryConnections.forReading(target)) {
      for (int database : primaries.databases()) {
        primaries.scan(database, keys -> keys.forEach(key -> hashes.add(hash(database, key))));
      }
    }
    return new OwnKeys(hashes.build().sorted().toArray());
  }

  boolean contains(int database, byte[] key) {
    int index = indexOf(database, key);
    synchronized (replaced) {
      return index >= 0 && !replaced.get(index);
    }
  }

  void forget(int database, byte[] key) {
    int index = indexOf(database, key);
    if (index >= 0) {
      synchronized (replaced) {
        replaced.set(index);
      }
    }
  }

  private int indexOf(int database, byte[] key) {
    return hashes.length == 0 ? -1 : Arrays.binarySearch(hashes, hash(database, key));
  }

  private static long hash(int database, byte[] key) {
    return Hashing.xxh3_64().hashBytesToLong(key) + database;
  }
}
