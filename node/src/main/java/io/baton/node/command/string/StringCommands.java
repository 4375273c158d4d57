package io.baton.node.command.string;

import static io.baton.store.Keyspace.NO_DEADLINE;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.command.KeyWrites;
import io.baton.node.command.Options;
import io.baton.node.command.TimeForm;
import io.baton.node.data.Database;
import io.baton.node.data.Propagation;
import io.baton.store.Entry;
import io.baton.store.Key;
import io.baton.store.ValueType;
import io.baton.store.bytes.Bytes;
import io.baton.store.shared.Kept;

/** Reading and writing one whole string. */
public final class StringCommands {
  private StringCommands() {}

  public static void addTo(Handlers handlers) {
    handlers
        .add("get", StringCommands::get)
        .add("getdel", StringCommands::getAndDelete)
        .add("getex", StringCommands::getAndExpire)
        .add("getset", StringCommands::getAndSet)
        .add("set", StringCommands::set)
        .add("setnx", StringCommands::setIfAbsent)
        .add("setex", call -> setExpiring(call, TimeForm.EX))
        .add("psetex", call -> setExpiring(call, TimeForm.PX))
        .add("delifeq", StringCommands::deleteIfEqual)
        .add("delex", StringCommands::deleteIf)
        .add("digest", StringCommands::digest);
  }

  private static void get(Call call) {
    Entry entry = call.database().read(call.key(1));
    call.reply().bulkOrNil(entry == null ? null : Strings.of(entry));
  }

  private static void getAndDelete(Call call) {
    try (Kept old = Strings.keep(call.database().read(call.key(1)))) {
      if (old.value() != null) {
        KeyWrites.delete(call, call.key(1));
      }
      call.reply().bulkOrNil(old.value());
    }
  }

  private static void getAndExpire(Call call) {
    SetOptions options = SetOptions.ofGetex(call);
    try (Kept old = Strings.keep(call.database().read(call.key(1)))) {
      if (options.removesDeadline()) {
        KeyWrites.persist(call, call.key(1));
      } else if (old.value() != null && options.deadline() != NO_DEADLINE) {
        KeyWrites.expireAt(call, call.key(1), options.deadline());
      }
      call.reply().bulkOrNil(old.value());
    }
  }

  private static void getAndSet(Call call) {
    try (Kept old = Strings.keep(call.database().read(call.key(1)))) {
      write(call, call.value(2), NO_DEADLINE);
      call.reply().bulkOrNil(old.value());
    }
  }

  private static void set(Call call) {
    if (call.count() > 3) {
      setWith(call, SetOptions.ofSet(call));
      return;
    }
    call.database().keyspace().setString(call.key(1), call.value(2), NO_DEADLINE);
    call.replicate();
    Strings.changed(call, call.key(1), NO_DEADLINE);
    call.reply().ok();
  }

  private static void setWith(Call call, SetOptions options) {
    Database database = call.database();
    Entry entry = options.wantsOldValue() ? database.read(call.key(1)) : database.find(call.key(1));
    try (Kept old = Strings.keep(options.wantsOldValue() ? entry : null)) {
      boolean allowed = options.allows(entry);
      if (allowed) {
        long deadline = options.keepsDeadline() ? Strings.deadlineOf(entry) : options.deadline();
        write(call, call.value(2), deadline, !options.keepsDeadline());
      }
      if (allowed && !options.wantsOldValue()) {
        call.reply().ok();
      } else {
        call.reply().bulkOrNil(old.value());
      }
    }
  }

  private static void setIfAbsent(Call call) {
    boolean absent = call.database().find(call.key(1)) == null;
    if (absent) {
      write(call, call.value(2), NO_DEADLINE);
    }
    call.reply().integer(absent ? 1 : 0);
  }

  private static void setExpiring(Call call, TimeForm form) {
    write(call, call.value(3), form.readPositive(call, 2));
    call.reply().ok();
  }

  private static void deleteIfEqual(Call call) {
    boolean equal = Strings.holds(call.database().find(call.key(1)), call.arg(2));
    if (equal) {
      KeyWrites.delete(call, call.key(1));
    }
    call.reply().integer(equal ? 1 : 0);
  }

  private static void deleteIf(Call call) {
    if (call.count() != 2 && call.count() != 4) {
      throw CommandException.wrongArity("delex");
    }
    Entry entry = call.database().find(call.key(1));
    boolean deletes = entry != null && (call.count() == 2 || passesComparison(call, entry));
    if (deletes) {
      KeyWrites.delete(call, call.key(1));
    }
    call.reply().integer(deletes ? 1 : 0);
  }

  private static boolean passesComparison(Call call, Entry entry) {
    if (entry.type() != ValueType.STRING) {
      throw new CommandException("ERR Key should be of string type if conditions are specified");
    }
    Comparison comparison = Comparison.take(new Options(call, 2));
    if (comparison == null) {
      throw new CommandException("ERR Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE");
    }
    return comparison.holds(entry, call, 3);
  }

  private static void digest(Call call) {
    Entry entry = call.database().read(call.key(1));
    if (entry == null) {
      call.reply().nil();
    } else {
      call.reply().bulk(Strings.digest(Strings.of(entry)));
    }
  }

  private static void write(Call call, Bytes value, long deadline) {
    write(call, value, deadline, true);
  }

  private static void write(Call call, Bytes value, long deadline, boolean deadlineIsNew) {
    Key key = call.key(1);
    if (deadline != NO_DEADLINE && call.database().isPast(deadline)) {
      KeyWrites.expireNow(call, key);
      return;
    }
    call.database().keyspace().setString(key, value, deadline);
    Propagation.Builder effect = call.replicateAs("SET").add(key).add(value);
    if (deadline != NO_DEADLINE) {
      effect.add("PXAT").add(deadline);
    }
    effect.emit();
    Strings.changed(call, key, deadlineIsNew ? deadline : NO_DEADLINE);
  }
}
