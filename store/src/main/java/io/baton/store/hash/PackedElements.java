package io.baton.store.hash;

import io.baton.store.EntryBatch;
import io.baton.store.Packed;
import io.baton.store.bytes.ArrayBytes;
import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Slice;
import io.baton.store.memory.Item;
import io.baton.store.memory.NativeBytes;
import java.util.random.RandomGenerator;

/**
 * A small hash or set as a {@link Packed} sequence, in the order of insertion: each name, followed
 * in a hash by its value. A handle is a name's position.
 */
final class PackedElements implements ElementForm {
  private final Packed packed;
  private final int stride;
  private int[] positions = {};

  /** The stride is the number of items in an element. */
  PackedElements(Packed packed, int stride) {
    this.packed = packed;
    this.stride = stride;
  }

  void remove(long handle) {
    packed.remove((int) handle, stride);
  }

  @Override
  public long size() {
    return packed.count() / stride;
  }

  @Override
  public long find(ArrayBytes name) {
    int at = packed.find(Packed.FIRST, stride, name);
    return at == Packed.NOT_FOUND ? NONE : at;
  }

  @Override
  public long draw(RandomGenerator random) {
    if (positions.length == 0) {
      positions = packed.positions(stride);
    }
    return positions[random.nextInt(positions.length)];
  }

  @Override
  public long collect(long position, int wanted, EntryBatch batch) {
    batch.clear();
    for (int at = Packed.FIRST; at < packed.end(); at = packed.skip(at, stride)) {
      batch.add(at);
    }
    return 0;
  }

  @Override
  public ArrayBytes name(long handle, Item buffer) {
    return packed.read((int) handle, buffer);
  }

  @Override
  public Bytes value(long handle, Item buffer, NativeBytes window) {
    return stride == 1 ? Slice.EMPTY : packed.read(packed.next((int) handle), buffer);
  }
}
