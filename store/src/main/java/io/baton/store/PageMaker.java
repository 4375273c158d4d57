package io.baton.store;

import io.baton.store.memory.LongStack;
import io.baton.store.memory.StoreFullException;

/** Makes new pages out of old ones, which it leaves as they are. */
final class PageMaker {
  record Halves(Page low, Page high) {}

  private static final int TOP_TAG_BIT = 1 << (Bucket.TAG_BITS - 1);

  private final Store store;
  private final LongStack buckets = new LongStack();
  private final EntryBatch batch = new EntryBatch();

  PageMaker(Store store) {
    this.store = store;
  }

  Page empty() {
    return new Page(store, 0, 0, buckets, 0, 0);
  }

  /** A copy whose size suits the number of entries. */
  Page resize(Page page) {
    buckets.clear();
    takeBuckets(page);
    return make(page.start(), page.depth(), 0, buckets.size(), page.earliestDeadline());
  }

  Page merge(Page low, Page high) {
    buckets.clear();
    takeBuckets(low);
    takeBuckets(high);
    for (int i = 0; i < buckets.size(); i++) {
      long bucket = buckets.get(i);
      int half = i < low.count() ? 0 : TOP_TAG_BIT;
      buckets.set(i, Bucket.withTag(bucket, half | Bucket.tag(bucket) >> 1));
    }
    long earliest = Math.min(low.earliestDeadline(), high.earliestDeadline());
    return make(low.start(), low.depth() - 1, 0, buckets.size(), earliest);
  }

  /**
   * Splits a page in two. Tags one level deeper need a hash bit that the buckets do not store, so
   * this is the only operation that hashes keys again.
   */
  Halves split(Page page, PagedTable table) {
    buckets.clear();
    takeBuckets(page);
    page.collect(page.start(), page.count(), /* onlyWithDeadline= */ false, batch);
    batch.touchHeads();
    int depth = page.depth() + 1;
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
    Page low = make(page.start(), depth, 0, middle, page.earliestDeadline());
    try {
      return new Halves(
          low, make(low.end(), depth, middle, buckets.size(), page.earliestDeadline()));
    } catch (StoreFullException e) {
      low.free(store);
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

  private void takeBuckets(Page page) {
    page.appendBucketsTo(buckets, store.allPins().sees(page.birth()) ? Bucket.INHERITED : 0);
  }

  private Page make(long start, int depth, int from, int to, long earliestDeadline) {
    Page page = new Page(store, start, depth, buckets, from, to);
    page.setEarliestDeadline(earliestDeadline);
    return page;
  }
}
