package io.baton.node.data;

import io.baton.node.stats.Stats;
import io.baton.runtime.Clock;
import io.baton.store.Entry;
import io.baton.store.Key;
import io.baton.store.Keyspace;
import java.util.ArrayList;
import java.util.List;

/**
 * Decides when a key's time is up. Only a primary deletes the key, and not while its slot is held;
 * everywhere else it is merely hidden until the primary's delete arrives, so all copies agree.
 */
public final class Expiry {
  /**
   * A step copies the names of its keys to the heap. Past so many bytes, it leaves keys to a later
   * one.
   */
  static final int STEP_NAME_BYTES = 1 << 20;

  private final Clock clock;
  private final Holds holds;
  private final Propagation propagation;
  private final FieldExpiry fields;
  private boolean deleting;
  private int importers;
  private long now;

  Expiry(Clock clock, Holds holds, Propagation propagation, Stats stats) {
    this.clock = clock;
    this.holds = holds;
    this.propagation = propagation;
    fields = new FieldExpiry(propagation, stats);
  }

  /** Says whether this node is a primary with its data loaded. */
  public void setDeleting(boolean deleting) {
    this.deleting = deleting;
  }

  boolean isDeleting() {
    return deleting;
  }

  /** Nothing is deleted while a client replays another server's stream here. */
  public void countImporters(int change) {
    importers += change;
  }

  /** Reads the clock. Time stands still between readings, so no key expires in mid-command. */
  public void readClock() {
    now = clock.wallMillis();
  }

  public long now() {
    return now;
  }

  boolean isDue(Entry entry) {
    return entry.deadline() != Keyspace.NO_DEADLINE && entry.deadline() < now;
  }

  void expire(Database database, Key key) {
    if (mayDelete(key.slot())) {
      database.keyspace().delete(key);
      propagation.begin(database.index(), key.slot(), "UNLINK").add(key).emit();
      database.expired(key);
    }
  }

  /** Deletes a bounded number of keys that nobody has asked for, and says if more are due. */
  boolean sweep(Database database) {
    if (!deleting || importers > 0) {
      return false;
    }
    List<Key> due = new ArrayList<>();
    long[] dueBytes = {0};
    boolean more =
        database
            .keyspace()
            .collectExpired(
                now,
                this::mayDelete,
                entry -> {
                  if (!isDue(entry)) {
                    fields.expect(database, entry);
                  } else if (dueBytes[0] < STEP_NAME_BYTES) {
                    due.add(Key.of(entry.key().toArray(), entry.slot()));
                    dueBytes[0] += due.getLast().length();
                  }
                });
    due.forEach(key -> expire(database, key));
    return more;
  }

  /** Does the same for the fields of the hashes that {@link #sweep} has come upon. */
  boolean sweepFields() {
    return fields.step(now, this::mayDelete);
  }

  FieldExpiry fields() {
    return fields;
  }

  boolean mayDelete(int slot) {
    return deleting && importers == 0 && holds.find(slot, true) == null;
  }
}
