package io.baton.node.command.hash;

import static io.baton.store.Keyspace.NO_DEADLINE;

import io.baton.node.call.Call;
import io.baton.node.call.Handlers;
import io.baton.node.command.Typed;
import io.baton.node.data.Event;
import io.baton.node.data.Propagation;
import io.baton.store.ValueType;
import io.baton.store.bytes.Slice;
import io.baton.store.hash.Element;
import io.baton.store.hash.HashValue;
import io.baton.store.shared.Kept;

/** Reading or writing fields, and deleting them or changing their deadlines, in one command. */
public final class CombinedFieldCommands {
  private CombinedFieldCommands() {}

  public static void addTo(Handlers handlers) {
    handlers
        .add("hgetdel", CombinedFieldCommands::getAndDelete)
        .add("hgetex", CombinedFieldCommands::getAndExpire)
        .add("hsetex", CombinedFieldCommands::setAndExpire);
  }

  private static void getAndDelete(Call call) {
    getAnd(call, FieldWrite.deleting(call, Fields.counted(call, Fields.WRONG_COUNT)));
  }

  private static void getAndExpire(Call call) {
    FieldOptions options = FieldOptions.ofGet(call);
    Fields fields = Fields.afterOptions(call, 2, 1);
    Typed.findToWrite(call, 1, ValueType.HASH);
    long deadline = options.deadline();
    if (options.has("PERSIST")) {
      getAnd(call, FieldWrite.persisting(call, fields));
    } else if (deadline != NO_DEADLINE) {
      getAnd(call, FieldWrite.expiring(call, fields, deadline));
    } else {
      HashCommands.writeValues(call, fields);
    }
  }

  private static void getAnd(Call call, FieldWrite write) {
    try (write) {
      write.answerEach(
          at -> {
            Element field = write.find(at);
            try (Kept old = Kept.of(field == null ? null : field.value())) {
              write.apply(at);
              call.reply().bulkOrNil(old.value());
            }
          });
    }
  }

  private static void setAndExpire(Call call) {
    FieldOptions options = FieldOptions.ofSet(call);
    Fields fields = Fields.afterOptions(call, 2, 2);
    HashValue hash = Hashes.edit(call, fields);
    if (options.has(hash.size() == 0 ? "XX" : "NX")) {
      call.reply().integer(0);
      return;
    }
    long deadline = options.deadline();
    for (int at = fields.first(); at < fields.end(); at += 2) {
      if (options.has(hash.contains(call.arg(at)) ? "FNX" : "FXX")) {
        call.reply().integer(0);
        return;
      }
    }
    if (deadline != NO_DEADLINE && call.database().isPast(deadline)) {
      expireNow(call, fields, deadline);
    } else {
      set(call, hash, fields, deadline, options.has("KEEPTTL"));
    }
    call.reply().integer(1);
  }

  /** Writing fields whose deadline has passed amounts to deleting them, but has more events. */
  private static void expireNow(Call call, Fields fields, long deadline) {
    call.changed(call.key(1), HashCommands.SET);
    call.changed(call.key(1), FieldWrite.DEADLINE_SET);
    boolean deleted = false;
    try (FieldWrite write = FieldWrite.expiring(call, fields, deadline)) {
      for (int at = fields.first(); at < fields.end(); at += 2) {
        deleted |= write.apply(at);
      }
    }
    if (!deleted) {
      call.changed(call.key(1), Event.FIELDS_EXPIRED);
      if (call.database().find(call.key(1)) == null) {
        call.changed(call.key(1), Event.DEL);
      }
    }
  }

  /** If memory runs out midway, the fields written until then are still replicated. */
  private static void set(Call call, HashValue hash, Fields fields, long deadline, boolean keep) {
    int at = fields.first();
    try (hash) {
      for (; at < fields.end(); at += 2) {
        Slice field = call.arg(at);
        hash.put(field, call.value(at + 1), keep ? Hashes.deadlineOf(hash.find(field)) : deadline);
      }
    } finally {
      if (at > fields.first()) {
        announceSet(call, new Fields(fields.first(), at, 2), deadline, keep);
      }
    }
  }

  private static void announceSet(Call call, Fields written, long deadline, boolean keep) {
    Propagation.Builder effect =
        keep
            ? call.replicateAs("HSETEX")
                .add(call.key(1))
                .add("KEEPTTL")
                .add("FIELDS")
                .add(written.count())
            : Hashes.replicateSet(call, deadline, written.count());
    for (int at = written.first(); at < written.end(); at++) {
      effect.add(call.value(at));
    }
    effect.emit();
    call.changed(call.key(1), HashCommands.SET);
    if (deadline != NO_DEADLINE) {
      call.changed(call.key(1), FieldWrite.DEADLINE_SET);
    }
  }
}
