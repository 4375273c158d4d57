package io.baton.store.hash;

import io.baton.store.EntryBatch;
import io.baton.store.Keyspace;
import io.baton.store.bytes.ArrayBytes;
import io.baton.store.bytes.Bytes;
import io.baton.store.memory.Item;
import io.baton.store.memory.NativeBytes;
import java.util.random.RandomGenerator;

/**
 * One way of storing a hash or set, as its readers see it. An element is named by a handle, which
 * is valid until the value changes.
 */
sealed interface ElementForm permits LargeElements, PackedElements, PackedIntegers {
  /** The handle of no element. */
  long NONE = 0;

  long size();

  long find(ArrayBytes name);

  /** Any element, each as likely as the next. Only for a value that has some. */
  long draw(RandomGenerator random);

  /**
   * Fills a batch with about {@code wanted} handles, or with all of a packed value's.
   *
   * @return the position to go on from, which is zero at the start and at the end
   */
  long collect(long position, int wanted, EntryBatch batch);

  ArrayBytes name(long handle, Item buffer);

  /** Uses one of the two to hold the value. */
  Bytes value(long handle, Item buffer, NativeBytes window);

  default long deadline(long handle) {
    return Keyspace.NO_DEADLINE;
  }
}
