package io.baton.node.command.hash;

import static io.baton.store.Keyspace.NO_DEADLINE;
import static io.baton.store.ValueType.HASH;

import io.baton.node.call.Call;
import io.baton.node.command.Typed;
import io.baton.node.data.Database;
import io.baton.node.data.Propagation;
import io.baton.store.Entry;
import io.baton.store.bytes.Slice;
import io.baton.store.hash.Element;
import io.baton.store.hash.HashValue;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes a command's key as a hash. An absent key is an empty one. */
final class Hashes {
  private Hashes() {}

  /** Hides the fields that have expired. */
  static HashValue read(Call call) {
    Database database = call.database();
    Entry entry = Typed.read(call, 1, HASH);
    return HashValue.of(database.keyspace().store(), entry, database.expiredBefore());
  }

  /**
   * First deletes those of the command's fields that have expired. A replica, which expires
   * nothing, then meets the same hash.
   */
  static HashValue edit(Call call, Fields fields) {
    Database database = call.database();
    Entry entry = Typed.findToWrite(call, 1, HASH);
    call.reserveMemory();
    if (entry != null && entry.hasFieldDeadlines()) {
      HashValue hash = HashValue.of(entry);
      List<Slice> expired = new ArrayList<>();
      for (int at = fields.first(); at < fields.end(); at += fields.step()) {
        long deadline = deadlineOf(hash.find(call.arg(at)));
        if (deadline != NO_DEADLINE && deadline < database.expiredBefore()) {
          expired.add(call.arg(at));
        }
      }
      database.expireFields(call.key(1), expired);
    }
    return HashValue.edit(database.keyspace(), call.key(1));
  }

  /** The deadline that a new value keeps. */
  static long deadlineOf(@Nullable Element field) {
    return field == null ? NO_DEADLINE : field.deadline();
  }

  /** Begins an effect that sets so many fields with this deadline. They and their values follow. */
  static Propagation.Builder replicateSet(Call call, long deadline, int fields) {
    return deadline == NO_DEADLINE
        ? call.replicateAs("HSET").add(call.key(1))
        : call.replicateAs("HSETEX")
            .add(call.key(1))
            .add("PXAT")
            .add(deadline)
            .add("FIELDS")
            .add(fields);
  }
}
