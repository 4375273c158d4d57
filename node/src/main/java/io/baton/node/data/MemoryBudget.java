package io.baton.node.data;

import static io.baton.node.config.Directives.MEMORY_GUARD_PERCENT;
import static io.baton.node.config.Directives.REPL_BACKLOG_SIZE;

import io.baton.node.config.Settings;
import io.baton.node.host.MemoryGauge;
import io.baton.store.Store;
import io.baton.store.rdb.RdbException;

/**
 * Says whether more memory fits in the process, and counts the memory that is not data.
 *
 * <p>A part asks before it takes memory in proportion to a request or to the data, and refuses the
 * request if the answer is no. What it keeps, it charges, and later releases. The store's blocks
 * count by themselves. The process may take {@code memory-guard-percent} of its container, whatever
 * {@code maxmemory} is, so reads go on in a full cache.
 */
@SuppressWarnings("EnumOrdinal") // An EnumMap would box each total.
public final class MemoryBudget {
  /** What to tell a client, after {@code OOM}, whose request does not fit. */
  public static final String REFUSAL =
      "command not allowed when the machine's memory is nearly used up (memory-guard-percent).";

  /** Why a replica refuses a full sync. */
  public static final String TOO_MUCH_DATA = "its data does not fit in this node's memory";

  /** About what the process takes when it is empty. */
  private static final long JVM_BYTES = 96 << 20;

  /** What compiled code and garbage may add to that. */
  private static final long JVM_GROWTH_BYTES = 48 << 20;

  /** Data leaves this much of the process's memory to the requests that read and delete it. */
  private static final long WORKING_BYTES = 32 << 20;

  /** What a full replica keeps, to talk to its primary and its clients. */
  private static final long REPLICA_WORKING_BYTES = 8 << 20;

  /** The store may always grow by this much between measurements, so that deleting never fails. */
  private static final long ASSURED_STORE_BYTES = 2 << 20;

  /** The process is measured again whenever this much has been asked for. */
  private static final long MEASURE_EVERY_BYTES = 1 << 20;

  /** A heap that is fuller than this is collected all the time. */
  private static final int USABLE_HEAP_PERCENT = 80;

  /** What memory is for. Each is in {@code used_memory}, and has a field in {@code INFO memory}. */
  public enum Kind {

    /** The table of keys that clients have cached. */
    TRACKING("mem_tracking", false, true),
    /** Cached scripts and libraries. */
    SCRIPTS("mem_scripts", true, false),
    /** Each connection's input, transaction and output. A slow reader must not empty a cache. */
    CLIENTS("mem_clients_normal", true, false),

    /** An eviction adds to the backlog, so evicting for it might never end. */
    BACKLOG("mem_replication_backlog", false, false);

    private final String infoField;
    private final boolean onHeap;
    private final boolean evictsKeys;

    Kind(String infoField, boolean onHeap, boolean evictsKeys) {
      this.infoField = infoField;
      this.onHeap = onHeap;
      this.evictsKeys = evictsKeys;
    }

    public String infoField() {
      return infoField;
    }
  }

  private final Settings settings;
  private final MemoryGauge gauge;
  private final Store store;
  private final long[] charged = new long[Kind.values().length];
  private long chargedBytes;
  private long chargedHeapBytes;
  private long evictingBytes;
  private long limitBytes;

  // The last measurement, and what has been asked for since.
  private long residentBesideStoreBytes;
  private long heapUsedBytes;
  private long askedBytes;

  MemoryBudget(Settings settings, MemoryGauge gauge, Store store) {
    this.settings = settings;
    this.gauge = gauge;
    this.store = store;
    settings.onChange(MEMORY_GUARD_PERCENT, this::measure);
    measure();
  }

  /** Whether this many more bytes fit on the heap now. A small question costs nanoseconds. */
  public boolean fitsOnHeap(long bytes) {
    return fits(bytes, true);
  }

  /** Whether this many more bytes fit in the store or in direct buffers now. */
  public boolean fitsOffHeap(long bytes) {
    return fits(bytes, false);
  }

  /** Charges the bytes if they fit, and returns whether they did. */
  public boolean tryCharge(Kind kind, long bytes) {
    boolean fits = fits(bytes, kind.onHeap);
    if (fits) {
      charge(kind, bytes);
    }
    return fits;
  }

  /** Counts bytes that cannot be refused, or that are taken already. */
  public void charge(Kind kind, long bytes) {
    charged[kind.ordinal()] += bytes;
    chargedBytes += bytes;
    chargedHeapBytes += kind.onHeap ? bytes : 0;
    evictingBytes += kind.evictsKeys ? bytes : 0;
    assert charged(kind) >= 0 : "more was released than charged: " + kind;
  }

  public void release(Kind kind, long bytes) {
    charge(kind, -bytes);
  }

  /** For a part that knows its total rather than each change. */
  public void recount(Kind kind, long totalBytes) {
    charge(kind, totalBytes - charged(kind));
  }

  public long charged(Kind kind) {
    return charged[kind.ordinal()];
  }

  /** The store's blocks and all charges: {@code used_memory}. */
  public long usedBytes() {
    return store.usedBytes() + chargedBytes;
  }

  /** The part of {@link #usedBytes} that {@code maxmemory} does not limit. */
  public long notCountedForEvictionBytes() {
    return store.retainedBytes() + chargedBytes - evictingBytes;
  }

  /** The store's blocks and the charges that {@code maxmemory} limits too. */
  long countedBytes() {
    return store.usedBytes() + evictingBytes;
  }

  /** The memory of the container, or else of the machine. */
  public long containerBytes() {
    return gauge.limitBytes();
  }

  /** Gives the heap's garbage back to the system, unless that was done a moment ago. */
  public void purge() {
    if (gauge.collectGarbage()) {
      measure();
    }
  }

  /** How much more the process may take; negative if it is over its limit. */
  public long roomBytes() {
    long besideStore = Math.max(JVM_BYTES + chargedBytes, residentBesideStoreBytes);
    return limitBytes - store.reservedBytes() - besideStore;
  }

  /** Whether the process is so full that writes are refused, or soon will be. */
  public boolean isShort() {
    return roomBytes() < WORKING_BYTES;
  }

  /** Whether this much more of a primary's data fits. A replica takes more than a primary would. */
  public boolean fitsOnReplica(long bytes) {
    return bytes <= roomBytes() - REPLICA_WORKING_BYTES;
  }

  /** Refuses a primary's data of this size if it would not fit even once the store is empty. */
  public void requireRoomInPlaceOfData(long bytes) throws RdbException {
    if (!fitsOnReplica(bytes - store.reservedBytes())) {
      throw new RdbException(TOO_MUCH_DATA);
    }
  }

  /** How much the store may hold from the system before writes are refused. */
  long dataLimitBytes() {
    return roomBytes() + store.reservedBytes() - WORKING_BYTES;
  }

  /** Like {@link #dataLimitBytes}, but it shrinks only so far for what requests have taken. */
  long cacheLimitBytes() {
    long usualBytes =
        JVM_BYTES
            + JVM_GROWTH_BYTES
            + evictingBytes
            + Math.min(charged(Kind.BACKLOG), settings.get(REPL_BACKLOG_SIZE));
    return Math.max(dataLimitBytes(), limitBytes - usualBytes - WORKING_BYTES);
  }

  /** Measures the process, and collects garbage if that alone keeps writes out. */
  public void tick() {
    measure();

    long unusualBytes = residentBesideStoreBytes - chargedBytes - JVM_BYTES - JVM_GROWTH_BYTES;
    if (isShort() && unusualBytes > 0 && gauge.collectGarbage()) {
      measure();
    }
  }

  private boolean fits(long bytes, boolean onHeap) {
    if (bytes < MEASURE_EVERY_BYTES - askedBytes) {
      askedBytes += bytes;
      return hasRoom(bytes, onHeap);
    }
    measure();
    // Any of what is not charged may be garbage.
    long doubtfulBytes = residentBesideStoreBytes - chargedBytes;
    if (!hasRoom(bytes, onHeap)
        && hasRoom(bytes - doubtfulBytes, onHeap)
        && gauge.collectGarbage()) {
      measure();
    }
    // The caller is about to take the bytes, so the next question must see them.
    askedBytes = Math.min(bytes, MEASURE_EVERY_BYTES);
    return hasRoom(bytes, onHeap);
  }

  private boolean hasRoom(long bytes, boolean onHeap) {
    return bytes <= roomBytes() && (!onHeap || bytes <= heapRoomBytes());
  }

  private long heapRoomBytes() {
    return gauge.heapLimitBytes() / 100 * USABLE_HEAP_PERCENT
        - Math.max(chargedHeapBytes, heapUsedBytes);
  }

  private void measure() {
    int percent = settings.get(MEMORY_GUARD_PERCENT);
    limitBytes = percent == 0 ? Long.MAX_VALUE : gauge.limitBytes() / 100 * percent;
    residentBesideStoreBytes = gauge.residentBytes() - store.reservedBytes();
    heapUsedBytes = gauge.heapUsedBytes();
    askedBytes = 0;
    store.limitReservedTo(store.reservedBytes() + Math.max(roomBytes(), ASSURED_STORE_BYTES));
  }
}
