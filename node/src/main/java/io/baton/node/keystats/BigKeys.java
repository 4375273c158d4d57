package io.baton.node.keystats;

import io.baton.node.data.Database;
import io.baton.node.data.Dataset;
import io.baton.node.data.KeyName;
import io.baton.protocol.KeySlot;
import io.baton.store.Entry;
import io.baton.store.Key;
import io.baton.store.ValueType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;

/**
 * The keys that take most memory, or have very many elements. A slow scan finds them, however they
 * came: it visits only tables whose size has changed, the most changed first. Large writes are
 * looked at without delay.
 */
public final class BigKeys {
  private static final int KEPT = 32;

  /** A collection of so many elements, each a byte or more, ranks as if it took these bytes. */
  private static final long MANY_ELEMENTS = 100_000;

  private static final long LONG_COLLECTION_BYTES = 8 << 20;

  private static final int ENTRIES_PER_STEP = 250;
  private static final int STEPS_PER_TICK = 6;
  private static final long REST_MILLIS = 5;
  private static final int TABLES_PER_ROUND = 256;
  private static final int TICKS_PER_ROUND = 20;

  /** A rename changes no size, so each round a few tables count as unseen again. */
  private static final int FORGOTTEN_PER_ROUND = 16;

  private final Dataset dataset;
  private final int slots;

  /** Each key's {@link #weight}. */
  private final Map<KeyName, Long> kept = new HashMap<>();

  /** For each table, its bytes when its last scan began. A whole database has one table. */
  private final long[] scannedBytes;

  private final int shardedTables;

  private final Deque<Integer> due = new ArrayDeque<>();
  private final Queue<Change> leastChangedFirst =
      new PriorityQueue<>(Comparator.comparingLong(Change::bytes));
  private int stepsLeft;
  private long floorBytes;
  private int scanning = -1;
  private long cursor;
  private int visited;
  private long ticks;

  private record Change(int table, long bytes) {}

  /** A key and its size. */
  public record BigKey(KeyName name, ValueType type, long bytes, long elements) {}

  BigKeys(Dataset dataset) {
    this.dataset = dataset;
    this.slots = dataset.hasSlots() ? KeySlot.COUNT : 1;
    int sharded = Math.min(dataset.layout().sharded(), dataset.databases().size());
    this.shardedTables = slots * sharded;
    this.scannedBytes = new long[shardedTables + dataset.databases().size() - sharded];
  }

  /** The biggest keys as they are now, biggest first. */
  public List<BigKey> list() {
    List<BigKey> found = new ArrayList<>();
    boolean shrank = false;
    for (KeyName name : List.copyOf(kept.keySet())) {
      Entry entry = dataset.databases().get(name.database()).keyspace().find(name.key());
      shrank |= (entry == null ? 0 : weight(entry)) < floorBytes / 2;
      if (entry == null) {
        kept.remove(name);
      } else {
        kept.put(name, weight(entry));
        found.add(new BigKey(name, entry.type(), entry.memoryBytes(), entry.largeElementCount()));
      }
    }
    if (shrank) {
      // Keys that were too small for the list may belong on it now.
      Arrays.fill(scannedBytes, 0);
    }
    floorBytes = kept.size() < KEPT ? 0 : Collections.min(kept.values());
    found.sort(Comparator.comparingLong(BigKey::bytes).reversed().thenComparing(BigKey::name));
    return found;
  }

  void look(Database database, Key key) {
    Entry entry = database.keyspace().find(key);
    if (entry != null) {
      consider(database.index(), entry);
    }
  }

  /** The work is cut small and paced, since each entry and each table is a cache miss. */
  void tick() {
    int phase = (int) (ticks++ % TICKS_PER_ROUND);
    if (phase == 0) {
      var _ = list();
      beginRound();
    }
    int share = Math.ceilDiv(scannedBytes.length, TICKS_PER_ROUND);
    if (dataset.store().usedBytes() > 0) {
      rankTables(phase * share, Math.min((phase + 1) * share, scannedBytes.length));
    }
    if (stepsLeft == 0) {
      scheduleStep(STEPS_PER_TICK);
    }
  }

  private void scheduleStep(int steps) {
    stepsLeft = scanning >= 0 || !due.isEmpty() ? steps : 0;
    if (stepsLeft > 0) {
      dataset.pacing().schedule(REST_MILLIS, this::step);
    }
  }

  private void step() {
    visited = 0;
    while (visited < ENTRIES_PER_STEP && (scanning >= 0 || !due.isEmpty())) {
      if (scanning < 0) {
        scanning = due.remove();
        scannedBytes[scanning] = bytesOf(scanning);
      }
      cursor =
          databaseOf(scanning)
              .keyspace()
              .scanSlot(slotOf(scanning), cursor, ENTRIES_PER_STEP - visited, this::visit);
      visited++;
      scanning = cursor == 0 ? -1 : scanning;
    }
    scheduleStep(stepsLeft - 1);
  }

  /** Scans the tables that the last round has ranked highest. */
  private void beginRound() {
    due.clear();
    while (!leastChangedFirst.isEmpty()) {
      Change change = leastChangedFirst.remove();
      // It may have been scanned since it was ranked.
      if (bytesOf(change.table) != scannedBytes[change.table]) {
        due.addFirst(change.table);
      }
    }
    long firstForgotten = ticks / TICKS_PER_ROUND * FORGOTTEN_PER_ROUND;
    for (int i = 0; i < FORGOTTEN_PER_ROUND; i++) {
      int table = (int) ((firstForgotten + i) % Math.max(KeySlot.COUNT, scannedBytes.length));
      if (table < scannedBytes.length) {
        scannedBytes[table] = 0;
      }
    }
  }

  private void rankTables(int from, int to) {
    for (int table = from; table < to; table++) {
      boolean full = leastChangedFirst.size() == TABLES_PER_ROUND;
      long change = Math.abs(bytesOf(table) - scannedBytes[table]);
      if (change > (full ? leastChangedFirst.element().bytes : 0)
          && bytesOf(table) > Math.min(floorBytes, MANY_ELEMENTS)) {
        if (full) {
          leastChangedFirst.remove();
        }
        leastChangedFirst.add(new Change(table, change));
      }
    }
  }

  private void visit(Entry entry) {
    visited++;
    consider(databaseOf(scanning).index(), entry);
  }

  private void consider(int database, Entry entry) {
    long bytes = weight(entry);
    if (bytes <= floorBytes || entry.key().length() > KeyStats.MAX_NAME_BYTES) {
      return;
    }
    kept.put(new KeyName(database, Key.of(entry.key().toArray(), entry.slot())), bytes);
    if (kept.size() > KEPT) {
      kept.remove(Collections.min(kept.entrySet(), Map.Entry.comparingByValue()).getKey());
    }
    floorBytes = kept.size() < KEPT ? 0 : Collections.min(kept.values());
  }

  private static long weight(Entry entry) {
    long bytes = entry.memoryBytes();
    return bytes > MANY_ELEMENTS && entry.largeElementCount() >= MANY_ELEMENTS
        ? Math.max(bytes, LONG_COLLECTION_BYTES)
        : bytes;
  }

  private long bytesOf(int table) {
    return databaseOf(table).keyspace().bytes(slotOf(table));
  }

  private Database databaseOf(int table) {
    return dataset
        .databases()
        .get(Math.min(table, shardedTables) / slots + Math.max(0, table - shardedTables));
  }

  private int slotOf(int table) {
    return table < shardedTables ? table % slots : databaseOf(table).slot();
  }
}
