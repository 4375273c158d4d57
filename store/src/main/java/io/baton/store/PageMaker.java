package io.baton.store;

import io.baton.store.memory.LongStack;
import io.baton.store.memory.StoreFullException;

/** Makes new pages out of old ones, which it leaves as they are. */
final class PageMaker {
  record Halves(long low, long high) {}

  private static final int TOP_TAG_BIT = 1 << (Bucket.TAG_BITS - 1);

  private final Store store;
  private final LongStack buckets = new LongStack();
  private final EntryBatch batch = new EntryBatch();

  PageMaker(Store store) {
    this.store = store;
  }

  long empty(int room) {
    return Page.create(store, 0, 0, buckets, 0, 0, room);
  }

  /** A copy whose size suits the number of entries, or {@code room} if that is more. */
  long resize(long page, int room) {
    buckets.clear();
    takeBuckets(page);
    long resized =
        Page.create(store, Page.start(page), Page.depth(page), buckets, 0, buckets.size(), room);
    Page.setEarliestDeadline(resized, Page.earliestDeadline(page));
    return resized;
  }

  long merge(long low, long high) {
    buckets.clear();
    takeBuckets(low);
    takeBuckets(high);
    for (int i = 0; i < buckets.size(); i++) {
      long bucket = buckets.get(i);
      int half = i < Page.count(low) ? 0 : TOP_TAG_BIT;
      buckets.set(i, Bucket.withTag(bucket, half | Bucket.tag(bucket) >> 1));
    }
    long earliest = Math.min(Page.earliestDeadline(low), Page.earliestDeadline(high));
    return make(Page.start(low), Page.depth(low) - 1, 0, buckets.size(), earliest);
  }

  /**
   * Splits a page in two. Tags one level deeper need a hash bit that the buckets do not store, so
   * this is the only operation that hashes keys again.
   */
  Halves split(long page, PagedTable table) {
    buckets.clear();
    takeBuckets(page);
    Page.collect(page, Page.start(page), Page.count(page), /* onlyTimed= */ false, batch);
    batch.touchHeads();
    int depth = Page.depth(page) + 1;
    int middle = 0;
    for (int i = 0; i < buckets.size(); i++) {
      long bucket = buckets.get(i);
      boolean isLow = Bucket.tag(bucket) < TOP_TAG_BIT;
      if (isLow) {
        middle++;
      }
      int tag = Bucket.tagOf(table.hashOf(Bucket.entry(bucket)), depth);
      sortIn(Bucket.withTag(bucket, tag), isLow ? 0 : middle, i);
    }
    long low = make(Page.start(page), depth, 0, middle, Page.earliestDeadline(page));
    try {
      return new Halves(
          low, make(Page.end(low), depth, middle, buckets.size(), Page.earliestDeadline(page)));
    } catch (StoreFullException e) {
      Page.free(store, low);
      throw e;
    }
  }

  /** Extends the sorted {@code buckets[from, to)} by one. Only formerly equal tags ever swap. */
  private void sortIn(long bucket, int from, int to) {
    int index = to;
    for (; index > from && Bucket.tag(buckets.get(index - 1)) > Bucket.tag(bucket); index--) {
      buckets.set(index, buckets.get(index - 1));
    }
    buckets.set(index, bucket);
  }

  private void takeBuckets(long page) {
    Page.appendBucketsTo(
        page, buckets, store.allPins().sees(Page.birth(page)) ? Bucket.INHERITED : 0);
  }

  private long make(long start, int depth, int from, int to, long earliestDeadline) {
    long page = Page.create(store, start, depth, buckets, from, to, 0);
    Page.setEarliestDeadline(page, earliestDeadline);
    return page;
  }
}
