package io.baton.store;

import io.baton.store.bytes.ArrayBytes;
import io.baton.store.bytes.ByteSink;
import io.baton.store.bytes.RecordWriter;
import io.baton.store.memory.Allocator;
import io.baton.store.memory.Budget;
import io.baton.store.memory.Faults;
import io.baton.store.memory.Garbage;
import io.baton.store.memory.Internal;
import io.baton.store.memory.Memory;
import io.baton.store.memory.SlabPool;
import io.baton.store.memory.StoreFullException;
import io.baton.store.shared.Shareable;
import io.baton.store.shared.SharedPages;
import io.baton.store.shared.SharedString;
import io.baton.store.shared.Spool;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.LongPredicate;

/**
 * The off-heap memory of one node, shared by its keyspaces and their views. It takes none from the
 * system before the first write. Only one thread may use it.
 */
public final class Store implements AutoCloseable {
  /** The work of one {@link #reclaim}, which takes about 0.2 ms. */
  private static final int RECLAIM_UNITS = 4096;

  private static final int PURGE_UNITS = RECLAIM_UNITS / 8;

  private final SipHash hasher;
  private final SlabPool pool = new SlabPool();
  private final Allocator allocator = new Allocator(pool);
  private final SharedPages sharedPages = new SharedPages(allocator);
  private final Pins allPins = new Pins(this);
  private final LargeValues largeValues = new LargeValues(this);
  private final PageMaker pageMaker = new PageMaker(this);

  /** Freed newest first, so that what one piece of garbage leaves behind does not pile up. */
  private final Deque<Garbage> garbage = new ArrayDeque<>();

  private final byte[] shortName = new byte[256];
  private final ByteSink scratch = new ByteSink();
  private final EntryBatch keyBatch = new EntryBatch();
  private final EntryBatch elementBatch = new EntryBatch();
  private final PackedItems packedItems = new PackedItems();
  private final RecordWriter recordWriter = new RecordWriter();
  private final Map<Threshold, Long> thresholds = new EnumMap<>(Threshold.class);
  private UsageRule usageRule = UsageRule.NONE;
  private LongPredicate fitsOnHeap = _ -> true;
  private long epoch;
  private boolean closed;

  private long reclaimedObjects;
  private long movedKeys;
  private long keptKeys;

  /** The hash key should be random and secret. It alone decides the order of scans. */
  public Store(long hashKey0, long hashKey1) {
    hasher = new SipHash(hashKey0, hashKey1);
  }

  public Keyspace newKeyspace(int slotCount) {
    if (slotCount < 1) {
      throw new IllegalArgumentException("a keyspace needs a slot, but got " + slotCount);
    }
    return new Keyspace(this, slotCount);
  }

  public Prefetcher newPrefetcher() {
    return new Prefetcher(this);
  }

  public long threshold(Threshold threshold) {
    Long value = thresholds.get(threshold);
    return value == null ? threshold.initial() : value;
  }

  public void setThreshold(Threshold threshold, long value) {
    thresholds.put(threshold, value);
  }

  public void setUsageRule(UsageRule rule) {
    usageRule = rule;
  }

  /** Says how to tell whether this many more bytes fit on the heap. */
  public void setHeapCheck(LongPredicate check) {
    fitsOnHeap = check;
  }

  /** Throws {@link StoreFullException} unless a copy of this size fits on the heap. */
  public void requireHeap(long bytes) {
    if (bytes >= Shareable.MIN_BYTES && !fitsOnHeap.test(bytes)) {
      throw new StoreFullException(bytes);
    }
  }

  /**
   * For a job of several changes, before the first: throws {@link StoreFullException} unless about
   * this much more is within its allowance. From then on only the system can refuse it memory.
   */
  public void reserve(long bytes) {
    allocator.reserve(bytes);
  }

  public void inject(Faults faults) {
    allocator.inject(faults);
  }

  /** A string to be filled. It takes memory only as its bytes arrive. */
  public SharedString newSharedString(int length) {
    checkOpen();
    return SharedString.toFill(sharedPages, length);
  }

  /** A spool that throws {@link StoreFullException} when it gets no pages. */
  public Spool newSpool() {
    return new Spool(sharedPages, /* mayRefuse= */ true);
  }

  /** A spool for what must not be lost. When it gets no pages, it uses the heap. */
  public Spool newEssentialSpool() {
    return new Spool(sharedPages, /* mayRefuse= */ false);
  }

  /** Whether {@link #reclaim} has work. What open views hold does not count. */
  public boolean hasGarbage() {
    return !closed && (!garbage.isEmpty() || pool.hasSurplus());
  }

  /** Takes one bounded step in freeing garbage and in returning empty slabs to the system. */
  public void reclaim() {
    Budget budget = new Budget(RECLAIM_UNITS);
    while (budget.remains() && hasGarbage()) {
      if (garbage.isEmpty()) {
        pool.purgeOne();
        budget.spend(PURGE_UNITS);
      } else {
        Garbage newest = garbage.getLast();
        if (newest.free(budget)) {
          garbage.removeLastOccurrence(newest);
          reclaimedObjects++;
        }
      }
    }
  }

  /** How many values and tables {@link #reclaim} has freed. */
  public long reclaimedObjects() {
    return reclaimedObjects;
  }

  void countRelocatedKey(boolean moved) {
    if (moved) {
      movedKeys++;
    } else {
      keptKeys++;
    }
  }

  long movedKeys() {
    return movedKeys;
  }

  long keptKeys() {
    return keptKeys;
  }

  /** The memory in blocks: data, tables, what views retain, and garbage not yet reclaimed. */
  public long usedBytes() {
    return allocator.usedBytes();
  }

  /**
   * The part of {@link #usedBytes} that only views, replies and the write stream keep alive. What
   * two views see counts twice.
   */
  public long retainedBytes() {
    return allPins.retainedByViews() + sharedPages.lentBytes();
  }

  /** The memory held from the system, which includes the unused part of slabs. */
  public long reservedBytes() {
    return allocator.reservedBytes();
  }

  /** The part of {@link #reservedBytes} that a {@link Defragmenter} could return. */
  public long fragmentedBytes() {
    return allocator.reclaimableBytes();
  }

  /** Has a write fail if it would take {@link #reservedBytes} past this. */
  public void limitReservedTo(long bytes) {
    allocator.limitReservedTo(bytes);
  }

  /** Frees everything. Keyspaces and views refuse to be used from now on, except for closing. */
  @Override
  public void close() {
    closed = true;
    sharedPages.close();
    allocator.close();
  }

  /**
   * Whether no view is open and no garbage is queued, so that each block has one pointer to it and
   * may be moved.
   */
  boolean isAtRest() {
    return garbage.isEmpty() && !allPins.sees(0);
  }

  void checkOpen() {
    if (closed) {
      throw new IllegalStateException("the store is closed");
    }
  }

  /** The epoch in which new blocks are born. It is later than that of any view. */
  @Internal
  public long epoch() {
    return epoch;
  }

  View newView() {
    return new View(epoch++);
  }

  /** Every open view has a pin here, which protects large values. */
  @Internal
  public Pins allPins() {
    return allPins;
  }

  /** Queues garbage that no view sees. */
  @Internal
  public void discard(Garbage unseen) {
    garbage.add(unseen);
  }

  /** Differs between stores that scan in different orders. */
  public long orderId() {
    return hasher.hash(shortName, 0, 0);
  }

  long hash(Key key) {
    return key.hash(hasher);
  }

  @Internal
  public long hashOf(ArrayBytes bytes) {
    return bytes instanceof Key key
        ? hash(key)
        : hasher.hash(bytes.array(), bytes.offset(), bytes.length());
  }

  long hashAt(long address, int length) {
    byte[] copy = length <= shortName.length ? shortName : new byte[length];
    Memory.read(address, copy, 0, length);
    return hasher.hash(copy, 0, length);
  }

  @Internal
  public Allocator allocator() {
    return allocator;
  }

  @Internal
  public LargeValues largeValues() {
    return largeValues;
  }

  SharedPages sharedPages() {
    return sharedPages;
  }

  UsageRule usageRule() {
    return usageRule;
  }

  @Internal
  public PackedItems packedItems() {
    return packedItems;
  }

  /** An empty buffer for a few bytes that are used at once. */
  @Internal
  public ByteSink scratch() {
    scratch.clear();
    return scratch;
  }

  @Internal
  public RecordWriter recordWriter() {
    return recordWriter;
  }

  /** For one step of a walk through keys, which no other such walk interrupts. */
  EntryBatch keyBatch() {
    return keyBatch;
  }

  /** The same for a value's elements. */
  EntryBatch elementBatch() {
    return elementBatch;
  }

  PageMaker pageMaker() {
    return pageMaker;
  }
}
