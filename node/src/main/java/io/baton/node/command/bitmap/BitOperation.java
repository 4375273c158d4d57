package io.baton.node.command.bitmap;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.command.KeyWrites;
import io.baton.node.data.Event;
import io.baton.store.Draft;
import io.baton.store.Keyspace;
import io.baton.store.bytes.Slice;

/** BITOP. The result is built aside, a part at a time, since the destination may be a source. */
enum BitOperation {
  AND,
  OR,
  XOR,
  NOT;

  private static final int FIRST_SOURCE = 3;

  static void run(Call call) {
    BitOperation operation = parse(call);
    int length = 0;
    for (int source = FIRST_SOURCE; source < call.count(); source++) {
      length = Math.max(length, Bits.read(call, source).length());
    }
    if (length == 0) {
      KeyWrites.delete(call, call.key(2));
    } else {
      operation.store(call, length);
      call.replicate();
      call.changed(call.key(2), Event.string("set"));
    }
    call.reply().integer(length);
  }

  private static BitOperation parse(Call call) {
    for (BitOperation operation : values()) {
      if (call.is(1, operation.name())) {
        if (operation == NOT && call.count() != FIRST_SOURCE + 1) {
          throw new CommandException("ERR BITOP NOT must be called with a single source key.");
        }
        return operation;
      }
    }
    throw CommandException.syntax();
  }

  private void store(Call call, int length) {
    Keyspace keyspace = call.database().keyspace();
    byte[] result = new byte[Math.min(length, Bits.CHUNK_BYTES)];
    byte[] operand = new byte[result.length];
    try (Draft draft = new Draft(keyspace.store())) {
      for (int at = 0; at < length; at += result.length) {
        int count = Math.min(result.length, length - at);
        for (int source = FIRST_SOURCE; source < call.count(); source++) {
          boolean first = source == FIRST_SOURCE;
          Bits.copy(
              Bits.valueOf(call.database().find(call.key(source))),
              at,
              first ? result : operand,
              count);
          if (!first || this == NOT) {
            combine(result, operand);
          }
        }
        draft.keyspace().writeString(draft.key(), at, new Slice().set(result, 0, count));
      }
      draft.moveTo(keyspace, call.key(2));
    }
  }

  private void combine(byte[] result, byte[] operand) {
    for (int i = 0; i < result.length; i++) {
      result[i] =
          (byte)
              switch (this) {
                case AND -> result[i] & operand[i];
                case OR -> result[i] | operand[i];
                case XOR -> result[i] ^ operand[i];
                case NOT -> ~result[i];
              };
    }
  }
}
