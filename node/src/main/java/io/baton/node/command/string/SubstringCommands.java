package io.baton.node.command.string;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.command.KeyWrites;
import io.baton.node.config.Settings;
import io.baton.node.data.Event;
import io.baton.store.Entry;
import io.baton.store.Keyspace;
import io.baton.store.bytes.Bytes;
import org.jspecify.annotations.Nullable;

/** Reading and writing parts of a string, at a cost that depends on the part alone. */
public final class SubstringCommands {
  private final Settings settings;

  public SubstringCommands(Settings settings) {
    this.settings = settings;
  }

  public void addTo(Handlers handlers) {
    handlers
        .add("strlen", SubstringCommands::length)
        .add("getrange", SubstringCommands::getRange)
        .add("substr", SubstringCommands::getRange)
        .add("append", this::append)
        .add("setrange", this::setRange);
  }

  private static void length(Call call) {
    call.reply().integer(Strings.orEmpty(call.database().read(call.key(1))).length());
  }

  private static void getRange(Call call) {
    long first = call.integer(2);
    long last = call.integer(3);
    Bytes value = Strings.orEmpty(call.database().read(call.key(1)));
    long from = offsetIn(value, first);
    long to = Math.min(offsetIn(value, last), value.length() - 1L);
    if (from > to || (first < 0 && last < first)) {
      call.reply().bulk("");
    } else {
      call.reply().bulk(value, (int) from, (int) (to - from + 1));
    }
  }

  private static long offsetIn(Bytes value, long index) {
    return index < 0 ? Math.max(0, value.length() + index) : index;
  }

  private void append(Call call) {
    Entry entry = call.database().find(call.key(1));
    call.reply().integer(write(call, entry, Strings.orEmpty(entry).length(), call.value(2)));
    call.changed(call.key(1), Event.string("append"));
  }

  private void setRange(Call call) {
    long offset = call.integer(2);
    if (offset < 0) {
      throw new CommandException("ERR offset is out of range");
    }
    Entry entry = call.database().find(call.key(1));
    int length = Strings.orEmpty(entry).length();
    if (call.value(3).length() > 0) {
      length = Math.max(length, write(call, entry, offset, call.value(3)));
      call.changed(call.key(1), Event.string("setrange"));
    }
    call.reply().integer(length);
  }

  /** Returns the offset after the part. */
  private int write(Call call, @Nullable Entry entry, long offset, Bytes part) {
    // A replica must take what its primary took, whatever its own setting.
    long limit = call.isReplayed() ? Keyspace.MAX_STRING_BYTES : settings.maxBulkBytes();
    if (offset > limit - part.length()) {
      throw new CommandException("ERR string exceeds maximum allowed size (proto-max-bulk-len)");
    }
    if (entry == null) {
      // A writable replica hides an expired value but still has it.
      KeyWrites.delete(call, call.key(1));
    }
    call.database().keyspace().writeString(call.key(1), (int) offset, part);
    call.replicate();
    return (int) offset + part.length();
  }
}
