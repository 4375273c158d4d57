package io.baton.node.data;

import io.baton.node.stats.Stats;
import io.baton.store.Entry;
import io.baton.store.Key;
import io.baton.store.bytes.ArrayBytes;
import io.baton.store.bytes.Slice;
import io.baton.store.hash.HashValue;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.function.IntPredicate;

/**
 * Deletes the expired fields of hashes, taking the hashes in turn so that none holds up the rest.
 */
final class FieldExpiry {
  /** A hash that finds this many waiting is passed over until the sweep of keys meets it again. */
  private static final int MAX_WAITING = 4096;

  /** A step ends after visiting hashes with about this many fields. */
  private static final int STEP_FIELDS = 2048;

  /** Finding a hash and replicating its deletes costs about as much as reading so many fields. */
  private static final int FIELDS_PER_VISIT = 8;

  private record Due(Database database, int slot, ByteBuffer name) {}

  private final Propagation propagation;
  private final Stats stats;
  private final SequencedSet<Due> waiting = new LinkedHashSet<>();

  private long waitingBytes;

  FieldExpiry(Propagation propagation, Stats stats) {
    this.propagation = propagation;
    this.stats = stats;
  }

  /** Takes note of a hash in which a field may have expired. */
  void expect(Database database, Entry hash) {
    if (waiting.size() < MAX_WAITING && waitingBytes < Expiry.STEP_NAME_BYTES) {
      enqueue(new Due(database, hash.slot(), ByteBuffer.wrap(hash.key().toArray())));
    }
  }

  /** Deletes a bounded number of fields, and says if more are due. */
  boolean step(long now, IntPredicate slotAllowed) {
    for (long work = 0; work < STEP_FIELDS && !waiting.isEmpty(); work += FIELDS_PER_VISIT) {
      Due due = waiting.removeFirst();
      waitingBytes -= due.name().capacity();
      Key key = Key.of(due.name().array(), due.slot());
      Entry entry = due.database().keyspace().find(key);
      if (entry != null && entry.hasFieldDeadlines() && slotAllowed.test(due.slot())) {
        HashValue hash = HashValue.of(entry);
        work += hash.size();
        List<Slice> expired = new ArrayList<>();
        if (hash.collectExpired(now, field -> expired.add(Slice.of(field.name().toArray())))) {
          enqueue(due);
        }
        delete(due.database(), key, expired);
      }
    }
    return !waiting.isEmpty();
  }

  /** If memory runs out midway, the deletes made until then are still replicated. */
  void delete(Database database, Key key, List<? extends ArrayBytes> fields) {
    if (fields.isEmpty()) {
      return;
    }
    List<ArrayBytes> deleted = new ArrayList<>();
    HashValue hash = HashValue.edit(database.keyspace(), key);
    try (hash) {
      for (ArrayBytes field : fields) {
        if (hash.remove(field)) {
          deleted.add(field);
        }
      }
    } finally {
      if (!deleted.isEmpty()) {
        announce(database, key, deleted, hash.size() == 0);
      }
    }
  }

  private void enqueue(Due due) {
    waitingBytes += waiting.add(due) ? due.name().capacity() : 0;
  }

  private void announce(Database database, Key key, List<ArrayBytes> fields, boolean emptied) {
    stats.add(Stats.Counter.EXPIRED_FIELDS, fields.size());
    Propagation.Builder effect = propagation.begin(database.index(), key.slot(), "HDEL").add(key);
    fields.forEach(effect::add);
    effect.emit();
    database.changed(key, Event.FIELDS_EXPIRED);
    if (emptied) {
      database.changed(key, Event.DEL);
    }
  }
}
