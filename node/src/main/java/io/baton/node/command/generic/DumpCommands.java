package io.baton.node.command.generic;

import static io.baton.store.Keyspace.NO_DEADLINE;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.command.KeyWrites;
import io.baton.node.command.Options;
import io.baton.node.command.TimeForm;
import io.baton.node.data.Event;
import io.baton.node.data.Usage;
import io.baton.store.Entry;
import io.baton.store.Key;
import io.baton.store.Keyspace;
import io.baton.store.bytes.Bytes;
import io.baton.store.rdb.Dump;
import io.baton.store.rdb.RdbException;
import io.baton.store.shared.Spool;

/** DUMP and RESTORE, which carry a value from one server to another. */
public final class DumpCommands {
  private final Usage usage;

  public DumpCommands(Usage usage) {
    this.usage = usage;
  }

  public void addTo(Handlers handlers) {
    handlers
        .add("dump", DumpCommands::dump)
        .add("restore", this::restore)
        .add("restore-asking", this::restore);
  }

  private static void dump(Call call) {
    Entry entry = call.database().read(call.key(1));
    if (entry == null) {
      call.reply().nil();
      return;
    }
    Spool payload = call.database().keyspace().store().newSpool();
    try {
      Dump.serialize(entry, payload);
      call.reply().bulk(payload);
    } finally {
      payload.clear();
    }
  }

  private void restore(Call call) {
    long idleSeconds = -1;
    long frequency = -1;
    boolean replace = false;
    TimeForm form = TimeForm.PX;
    Options options = new Options(call, 4);
    while (options.hasNext()) {
      if (options.take("REPLACE")) {
        replace = true;
      } else if (options.take("ABSTTL")) {
        form = TimeForm.PXAT;
      } else if (frequency < 0 && options.take("IDLETIME", 1)) {
        idleSeconds = hint(options, Long.MAX_VALUE, "ERR Invalid IDLETIME value, must be >= 0");
      } else if (idleSeconds < 0 && options.take("FREQ", 1)) {
        frequency =
            hint(options, Usage.MAX_FREQUENCY, "ERR Invalid FREQ value, must be >= 0 and <= 255");
      } else {
        throw CommandException.syntax();
      }
    }
    boolean exists = call.database().find(call.key(1)) != null;
    if (exists && !replace) {
      throw new CommandException("BUSYKEY Target key name already exists.");
    }
    long time = call.integer(2);
    if (time < 0) {
      throw new CommandException("ERR Invalid TTL value, must be >= 0");
    }
    write(call, time == 0 ? NO_DEADLINE : form.toDeadline(call, time));
    Entry entry = call.database().keyspace().find(call.key(1));
    if (entry != null && (usage.countsUses() ? frequency : idleSeconds) >= 0) {
      entry.setUsage(
          usage.countsUses() ? usage.withFrequency((int) frequency) : usage.idleFor(idleSeconds));
    }
    call.reply().ok();
  }

  private static long hint(Options options, long max, String error) {
    long value = options.nextInteger();
    if (value < 0 || value > max) {
      throw new CommandException(error);
    }
    return value;
  }

  private static void write(Call call, long deadline) {
    Key key = call.key(1);
    Keyspace keyspace = call.database().keyspace();
    Bytes payload =
        call.isReplayed() ? Dump.sealed(call.value(3), keyspace.store()) : call.value(3);
    if (!Dump.hasValidFooter(payload)) {
      throw new CommandException("ERR DUMP payload version or checksum are wrong");
    }
    if (deadline != NO_DEADLINE && call.database().isPast(deadline)) {
      KeyWrites.delete(call, key);
      return;
    }
    try {
      Dump.restore(payload, keyspace, key, deadline);
    } catch (RdbException e) {
      throw new CommandException("ERR Bad data format: " + e.getMessage());
    }
    call.replicateAs("RESTORE")
        .add(key)
        .add(deadline == NO_DEADLINE ? 0 : deadline)
        .add(payload)
        .add("REPLACE")
        .add("ABSTTL")
        .emit();
    call.changed(key, Event.generic("restore"));
  }
}
