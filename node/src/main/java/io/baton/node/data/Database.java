package io.baton.node.data;

import io.baton.node.stats.Stats;
import io.baton.protocol.KeySlot;
import io.baton.protocol.SlotSet;
import io.baton.store.Entry;
import io.baton.store.Key;
import io.baton.store.Keyspace;
import io.baton.store.SlotFunction;
import io.baton.store.bytes.Slice;
import io.baton.store.hash.HashValue;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A keyspace as commands see it. For clients, keys expire. For effects that are being replayed,
 * none does: the node that first ran the command has decided, and sends a delete of its own.
 */
public final class Database implements SlotFunction {
  /** The slot of a database whose keys each have their own. */
  static final int SHARDED = -1;

  private final int index;
  private final int slot;
  private final boolean whole;
  private final Keyspace keyspace;
  private final @Nullable Expiry expiry;
  private final Changes changes;
  private final Stats stats;

  /** {@code slot} is that of all its keys, or {@link #SHARDED}. */
  Database(
      int index,
      int slot,
      Keyspace keyspace,
      @Nullable Expiry expiry,
      Changes changes,
      Stats stats) {
    this.slot = slot;
    this.whole = slot != SHARDED && keyspace.slotCount() > 1;
    this.changes = changes;
    this.index = index;
    this.keyspace = keyspace;
    this.expiry = expiry;
    this.stats = stats;
  }

  public int index() {
    return index;
  }

  /** Whether a cluster keeps all of it in one slot. */
  public boolean isWhole() {
    return whole;
  }

  /** Only if it {@link #isWhole}. */
  public int slot() {
    return slot;
  }

  /** Whether a key has the same slot in both. */
  public boolean sharesSlotsWith(Database other) {
    return slot == other.slot;
  }

  @Override
  public int slotOf(byte[] bytes, int offset, int length) {
    return slot == SHARDED ? KeySlot.of(bytes, offset, length) : slot;
  }

  /** For changes and walks. It still has expired keys, so look a key up here before changing it. */
  public Keyspace keyspace() {
    return keyspace;
  }

  /** Looks a key up for a write. The entry is valid until the next call on the keyspace. */
  public @Nullable Entry find(Key key) {
    return touched(findLive(key));
  }

  /** Looks a key up for a read, which counts as a hit or a miss. */
  public @Nullable Entry read(Key key) {
    return touched(peek(key));
  }

  /** The same, but eviction does not take it for a use of the key. */
  public @Nullable Entry peek(Key key) {
    Entry entry = findLive(key);
    stats.count(entry == null ? Stats.Counter.KEYSPACE_MISSES : Stats.Counter.KEYSPACE_HITS);
    if (entry == null) {
      changes.noticed(index, key, Event.MISS);
    }
    return entry;
  }

  /** Tells watchers, blocked clients and the like that a key has just changed. */
  public void changed(Key key, Event event) {
    if (keyspace.hasFieldDeadlines()) {
      changes.countWithFieldDeadlines();
    }
    changes.changed(index, key, event);
  }

  /** Has the clients that are blocked on a key look at it again. */
  public void readied(Key key) {
    changes.readied(index, key);
  }

  /** What UNLINK of an entry is reported as. */
  public Event causeOfUnlink(Entry entry) {
    return expiry == null ? changes.causeOfUnlink(entry) : Event.DEL;
  }

  /** Counts and reports a key that has just been removed because its time was up. */
  public void expired(Key key) {
    stats.count(Stats.Counter.EXPIRED_KEYS);
    changed(key, Event.EXPIRED);
  }

  /** Tells them that whole slots have. */
  public void replaced(SlotSet slots) {
    changes.replaced(index, slots);
  }

  public void dropSlots(SlotSet slots) {
    slots.ranges().forEach(range -> keyspace.dropSlots(range.first(), range.last()));
    replaced(slots);
  }

  /** Whether a walk must pass over this entry. */
  public boolean isExpired(Entry entry) {
    return expiry != null && expiry.isDue(entry);
  }

  /** A field whose deadline is before this has expired. */
  public long expiredBefore() {
    return expiry == null ? HashValue.BEFORE_ALL : expiry.now();
  }

  /** Deletes expired fields of a hash that a client is about to write. */
  public void expireFields(Key key, List<Slice> fields) {
    if (expiry != null) {
      expiry.fields().delete(this, key, fields);
    }
  }

  /** Whether giving a key or a field this deadline amounts to deleting it. */
  public boolean isPast(long deadline) {
    return expiry != null && deadline <= expiry.now();
  }

  /** Whether a read may also write: only on a primary, and not while the slot is held. */
  public boolean mayChangeUnasked(int keySlot) {
    return expiry != null && expiry.mayDelete(keySlot);
  }

  private @Nullable Entry findLive(Key key) {
    Entry entry = keyspace.find(key);
    if (entry != null && expiry != null && expiry.isDue(entry)) {
      expiry.expire(this, key);
      return null;
    }
    return entry;
  }

  private static @Nullable Entry touched(@Nullable Entry entry) {
    if (entry != null) {
      entry.touch();
    }
    return entry;
  }
}
