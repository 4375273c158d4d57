package io.baton.store.shared;

import io.baton.store.bytes.StoredBytes;

/** Bytes in pages that can be held on to without copying them. */
public interface Shareable extends StoredBytes {
  /** Shorter strings are cheaper to copy. */
  int MIN_BYTES = 64 * 1024;

  /** Some of the bytes as they are now, whatever happens to them later. The caller releases it. */
  SharedString share(int from, int count);

  default SharedString share() {
    return share(0, length());
  }
}
