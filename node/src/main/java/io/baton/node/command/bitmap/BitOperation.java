package io.baton.node.command.bitmap;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.command.KeyWrites;
import io.baton.node.data.Event;
import io.baton.store.Draft;
import io.baton.store.Keyspace;
import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Slice;
import java.util.Arrays;

/** BITOP. The result is built aside, a part at a time, since the destination may be a source. */
enum BitOperation {
  AND,
  OR,
  XOR,
  NOT,
  /** The bits of the first source that no other has. */
  DIFF,
  /** The bits of the other sources that the first lacks. */
  DIFF1,
  /** The bits of the first source that some other has. */
  ANDOR,
  /** The bits that exactly one source has. */
  ONE;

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
      operation.replicate(call);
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
        if (operation.setsFirstApart() && call.count() == FIRST_SOURCE + 1) {
          throw new CommandException(
              "ERR BITOP " + operation + " must be called with at least two source keys.");
        }
        return operation;
      }
    }
    throw CommandException.syntax();
  }

  /** Whether the first source is combined with the union of the others. */
  private boolean setsFirstApart() {
    return this == DIFF || this == DIFF1 || this == ANDOR;
  }

  /** Valkey lacks the later operations, so their result is replicated. */
  private void replicate(Call call) {
    if (setsFirstApart() || this == ONE) {
      Bytes result = Bits.valueOf(call.database().keyspace().find(call.key(2)));
      call.replicateAs("SET").add(call.key(2)).add(result).emit();
    } else {
      call.replicate();
    }
  }

  private void store(Call call, int length) {
    Keyspace keyspace = call.database().keyspace();
    byte[] result = new byte[Math.min(length, Bits.CHUNK_BYTES)];
    byte[] operand = new byte[result.length];
    byte[] seen = new byte[setsFirstApart() || this == ONE ? result.length : 0];
    try (Draft draft = new Draft(keyspace.store())) {
      for (int at = 0; at < length; at += result.length) {
        int count = Math.min(result.length, length - at);
        Arrays.fill(seen, (byte) 0);
        for (int source = FIRST_SOURCE; source < call.count(); source++) {
          boolean first = source == FIRST_SOURCE;
          Bits.copy(
              Bits.valueOf(call.database().find(call.key(source))),
              at,
              first ? result : operand,
              count);
          if (!first) {
            combine(result, operand, seen);
          }
        }
        finish(result, seen);
        draft.keyspace().writeString(draft.key(), at, new Slice().set(result, 0, count));
      }
      draft.moveTo(keyspace, call.key(2));
    }
  }

  /**
   * Takes in a source after the first. {@code seen} gathers the bits that {@link #finish} needs.
   */
  private void combine(byte[] result, byte[] operand, byte[] seen) {
    for (int i = 0; i < result.length; i++) {
      switch (this) {
        case AND -> result[i] &= operand[i];
        case OR -> result[i] |= operand[i];
        case XOR -> result[i] ^= operand[i];
        case NOT -> throw new AssertionError("NOT has one source");
        case DIFF, DIFF1, ANDOR -> seen[i] |= operand[i];
        case ONE -> {
          seen[i] |= (byte) (result[i] & operand[i]);
          result[i] |= operand[i];
        }
      }
    }
  }

  private void finish(byte[] result, byte[] seen) {
    if (this == AND || this == OR || this == XOR) {
      return;
    }
    for (int i = 0; i < result.length; i++) {
      result[i] =
          (byte)
              switch (this) {
                case DIFF, ONE -> result[i] & ~seen[i];
                case DIFF1 -> ~result[i] & seen[i];
                case ANDOR -> result[i] & seen[i];
                default -> ~result[i];
              };
    }
  }
}
