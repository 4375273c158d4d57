package io.baton.store.bytes;

import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** Bytes in the store's memory, which can be read where they are. */
public interface StoredBytes extends Bytes {
  /** Lends views of some of the bytes, in order. */
  void forEachPart(int from, int count, Consumer<ByteBuffer> reader);
}
