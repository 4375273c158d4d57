package io.baton.store.memory;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.TreeMap;

/** Cuts regions of system memory into aligned slabs, and takes empty slabs back for any use. */
@Internal
public final class SlabPool {
  static final int SLAB_BYTES = 128 << 10;

  /** A store that fits in here stays on small pages, and so pays only for what it touches. */
  private static final long FIRST_REGION_BYTES = 4 << 20;

  private static final long REGION_BYTES = 64 << 20;
  private static final long HUGE_PAGE_BYTES = 2 << 20;

  /** How many empty slabs stay resident, so that churn causes no system calls. */
  private static final int SPARE_SLABS = 32;

  /** Each region's address, and how many of its slabs have been returned to the system. */
  private final TreeMap<Long, Integer> regions = new TreeMap<>();

  private final LongStack resident = new LongStack();
  private final LongStack purged = new LongStack();
  private final Prefaulter prefaulter = new Prefaulter();
  private long firstRegion;
  private long uncut;
  private long regionEnd;
  private long reservedBytes;

  long take() {
    if (!resident.isEmpty()) {
      return resident.pop();
    }
    long slab = purged.isEmpty() ? cut() : countPurged(purged.pop(), -1);
    reservedBytes += SLAB_BYTES;
    return slab;
  }

  void giveBack(long slab) {
    resident.push(slab);
  }

  /** Whether {@link #take} would need nothing from the system. */
  boolean hasSpare() {
    return !resident.isEmpty();
  }

  public boolean hasSurplus() {
    return resident.size() > SPARE_SLABS;
  }

  /** Returns one slab of the surplus to the system. */
  public void purgeOne() {
    long slab = countPurged(resident.pop(), 1);
    Libc.purge(slab, SLAB_BYTES);
    purged.push(slab);
    reservedBytes -= SLAB_BYTES;
  }

  long reservedBytes() {
    return reservedBytes;
  }

  void close() {
    regions.keySet().forEach(Libc::free);
    regions.clear();
    reservedBytes = 0;
  }

  /** Linux would fill the holes in a region again, to make huge pages of it. */
  private long countPurged(long slab, int change) {
    Map.Entry<Long, Integer> region = requireNonNull(regions.floorEntry(slab));
    int count = region.getValue() + change;
    regions.put(region.getKey(), count);
    if (region.getKey() != firstRegion && (count == 0 || region.getValue() == 0)) {
      Libc.preferHugePages(region.getKey(), REGION_BYTES, count == 0);
    }
    return slab;
  }

  private long cut() {
    if (uncut == regionEnd) {
      addRegion();
    }
    long slab = uncut;
    uncut += SLAB_BYTES;
    long nextPage = slab + HUGE_PAGE_BYTES;
    if (regions.size() > 1 && slab % HUGE_PAGE_BYTES == 0 && nextPage < regionEnd) {
      prefaulter.expect(nextPage, HUGE_PAGE_BYTES);
    }
    return slab;
  }

  private void addRegion() {
    if (regions.isEmpty()) {
      uncut = Libc.allocate(SLAB_BYTES, FIRST_REGION_BYTES);
      regionEnd = uncut + FIRST_REGION_BYTES;
      firstRegion = uncut;
    } else {
      uncut = Libc.allocate(HUGE_PAGE_BYTES, REGION_BYTES);
      regionEnd = uncut + REGION_BYTES;
      // The start is needed at once, and small pages are quick to get.
      Libc.preferHugePages(uncut + HUGE_PAGE_BYTES, REGION_BYTES - HUGE_PAGE_BYTES, true);
    }
    regions.put(uncut, 0);
  }
}
