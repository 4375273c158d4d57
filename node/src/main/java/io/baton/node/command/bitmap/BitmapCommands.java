package io.baton.node.command.bitmap;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.command.Typed;
import io.baton.node.config.Settings;
import io.baton.node.data.Event;
import io.baton.store.Entry;
import io.baton.store.Keyspace;
import io.baton.store.ValueType;
import io.baton.store.bytes.Bytes;

/** SETBIT, GETBIT, BITCOUNT and BITPOS, and the table of the whole family. */
public final class BitmapCommands {
  static final Event SETBIT = Event.string("setbit");

  private final Settings settings;

  public BitmapCommands(Settings settings) {
    this.settings = settings;
  }

  public void addTo(Handlers handlers) {
    handlers
        .add("setbit", this::set)
        .add("getbit", this::get)
        .add("bitcount", BitmapCommands::count)
        .add("bitpos", BitmapCommands::position)
        .add("bitop", BitOperation::run)
        .add("bitfield", call -> new BitField(call, maxBytes(call)).run(/* readOnly= */ false))
        .add("bitfield_ro", call -> new BitField(call, maxBytes(call)).run(/* readOnly= */ true));
  }

  private void set(Call call) {
    long offset = offset(call);
    long bit = call.integer(3, 0, 1, "ERR bit is not an integer or out of range");
    Bytes value = Bits.valueOf(Typed.findToWrite(call, 1, ValueType.STRING));
    long old = Bits.get(value, offset, 1);
    if (old != bit || offset >>> 3 >= value.length()) {
      Bits.put(call, value, offset, 1, bit);
      call.replicate();
      call.changed(call.key(1), SETBIT);
    }
    call.reply().integer(old);
  }

  private void get(Call call) {
    long offset = offset(call);
    call.reply().integer(Bits.get(Bits.read(call, 1), offset, 1));
  }

  private static void count(Call call) {
    BitRange range = BitRange.parse(call, 2);
    call.reply().integer(range.count(Bits.read(call, 1)));
  }

  private static void position(Call call) {
    long bit = call.integer(2);
    if (bit != 0 && bit != 1) {
      throw new CommandException("ERR The bit argument must be 1 or 0.");
    }
    BitRange range = BitRange.parse(call, 3);
    Entry entry = Typed.read(call, 1, ValueType.STRING);
    Bytes value = Bits.valueOf(entry);
    long found = range.find(value, bit == 1);
    // Unless an end was given, a clear bit is found just past the string.
    boolean openEnded = entry == null || (call.count() < 5 && range.from(value) < range.to(value));
    call.reply().integer(found < 0 && bit == 0 && openEnded ? range.to(value) : found);
  }

  private long offset(Call call) {
    return Bits.checkOffset(call.integer(2, Bits.BAD_OFFSET), maxBytes(call));
  }

  /** A replica must take what its primary took, whatever its own setting. */
  private long maxBytes(Call call) {
    return call.isReplayed() ? Keyspace.MAX_STRING_BYTES : settings.maxBulkBytes();
  }
}
