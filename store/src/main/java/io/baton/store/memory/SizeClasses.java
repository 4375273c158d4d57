package io.baton.store.memory;

import java.util.stream.IntStream;

/** The sizes that blocks come in: every 8 bytes up to 256, and about 6% apart from there on. */
@Internal
public final class SizeClasses {
  /** Two cache lines, so that a block of 128 bytes covers one aligned pair of them. */
  static final int SLAB_HEADER_BYTES = 128;

  private static final int SLAB_ROOM = SlabPool.SLAB_BYTES - SLAB_HEADER_BYTES;
  private static final int GRAIN = 8;

  /** The largest block that a slab holds. */
  public static final int LARGEST = SLAB_ROOM / 8;

  /** Larger blocks come from the C library, in multiples of this. */
  static final int OVERSIZE_GRAIN = 1024;

  private static final int[] SIZES =
      IntStream.iterate(GRAIN, size -> size <= LARGEST, SizeClasses::after).toArray();
  private static final byte[] CLASS_BY_GRAINS = classByGrains();

  static final int COUNT = SIZES.length;

  private SizeClasses() {}

  static int classOf(int size) {
    return CLASS_BY_GRAINS[(size + GRAIN - 1) >>> 3];
  }

  static int sizeOf(int sizeClass) {
    return SIZES[sizeClass];
  }

  /** The size of the block that a request for {@code size} bytes gets. */
  public static int round(int size) {
    return size <= LARGEST ? SIZES[classOf(size)] : (size + OVERSIZE_GRAIN - 1) & -OVERSIZE_GRAIN;
  }

  /** The next size, stretched as far as it can be without a slab holding fewer blocks. */
  private static int after(int size) {
    int next = size + Math.max(GRAIN, (size / 16) & -GRAIN);
    return (SLAB_ROOM / (SLAB_ROOM / next)) & -GRAIN;
  }

  private static byte[] classByGrains() {
    byte[] classes = new byte[LARGEST / GRAIN + 1];
    byte sizeClass = 0;
    for (int grains = 0; grains < classes.length; grains++) {
      if (grains * GRAIN > SIZES[sizeClass]) {
        sizeClass++;
      }
      classes[grains] = sizeClass;
    }
    return classes;
  }
}
