package io.baton.node.command.hyperloglog;

import static io.baton.node.command.hyperloglog.Observation.REGISTERS;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.node.command.CommandException;
import io.baton.store.ByteSink;
import io.baton.store.Bytes;
import java.util.Arrays;

/**
 * The string that holds a HyperLogLog: {@code HYLL}, a byte for the form, three unused, a cached
 * count (little-endian, stale if its top bit is set), and the registers in one of two forms.
 *
 * <pre>
 * dense   6 bits each, starting at the low end of each byte
 * sparse  runs: 00nnnnnn           n + 1 zeros
 *               01nnnnnn nnnnnnnn  n + 1 zeros
 *               1rrrrrnn           n + 1 registers of rank r + 1
 * </pre>
 */
final class Layout {
  static final int HEADER_BYTES = 16;
  static final int COUNT_OFFSET = 8;
  static final int STALE_OFFSET = 15;
  static final int STALE_BIT = 0x80;
  static final int RANK_MASK = 0x3f;

  private static final byte[] MAGIC = "HYLL".getBytes(US_ASCII);
  private static final int FORM_OFFSET = 4;
  private static final byte DENSE = 0;
  private static final byte SPARSE = 1;
  private static final int RANK_BITS = 6;
  private static final int DENSE_BYTES = HEADER_BYTES + REGISTERS * RANK_BITS / 8;
  private static final int MAX_SPARSE_RANK = 32;
  private static final int MAX_RANK_RUN = 4;
  private static final int MAX_SHORT_ZERO_RUN = 64;

  private Layout() {}

  static byte[] newHeader() {
    byte[] header = Arrays.copyOf(MAGIC, HEADER_BYTES);
    header[FORM_OFFSET] = SPARSE;
    return header;
  }

  /** Refuses a string that is not a HyperLogLog. */
  static byte[] headerOf(Bytes value) {
    byte[] header = new byte[HEADER_BYTES];
    value.copyTo(0, header, 0, Math.min(value.length(), HEADER_BYTES));
    if (!Arrays.equals(header, 0, MAGIC.length, MAGIC, 0, MAGIC.length)
        || !(isDense(header)
            ? value.length() == DENSE_BYTES
            : header[FORM_OFFSET] == SPARSE && value.length() >= HEADER_BYTES)) {
      throw new CommandException("WRONGTYPE Key is not a valid HyperLogLog string value.");
    }
    return header;
  }

  static boolean isDense(byte[] header) {
    return header[FORM_OFFSET] == DENSE;
  }

  /** Where the dense form has a register, counted in bits. */
  static int bitOf(int register) {
    return HEADER_BYTES * 8 + register * RANK_BITS;
  }

  /** Raises the registers to those of a string whose header has been checked. */
  static void mergeInto(Registers registers, Bytes value) {
    if (value.length() > HEADER_BYTES + 2 * REGISTERS) {
      throw corrupted();
    }
    byte[] bytes = Arrays.copyOf(value.toArray(), value.length() + 1);
    if (!isDense(bytes)) {
      mergeSparse(registers, bytes, value.length());
      return;
    }
    for (int register = 0; register < REGISTERS; register++) {
      int bit = bitOf(register);
      int pair = (bytes[bit / 8] & 0xff) | (bytes[bit / 8 + 1] << 8);
      registers.raise(register, (pair >>> (bit % 8)) & RANK_MASK);
    }
  }

  /** The sparse form if it fits in this many bytes, and the dense form otherwise. */
  static byte[] encode(byte[] header, Registers registers, long maxSparseBytes) {
    ByteSink sparse = new ByteSink();
    sparse.put(header);
    int at = 0;
    while (at < REGISTERS
        && registers.get(at) <= MAX_SPARSE_RANK
        && sparse.size() <= maxSparseBytes) {
      at += putRun(sparse, registers, at);
    }
    return at == REGISTERS && sparse.size() <= maxSparseBytes
        ? sparse.toArray()
        : dense(header, registers);
  }

  private static int putRun(ByteSink out, Registers registers, int at) {
    int rank = registers.get(at);
    if (rank == 0) {
      int zeros = registers.nextUsed(at) - at;
      if (zeros > MAX_SHORT_ZERO_RUN) {
        out.putByte(0x40 | ((zeros - 1) >>> 8));
      }
      out.putByte(zeros - 1);
      return zeros;
    }
    int run = 1;
    while (run < MAX_RANK_RUN && at + run < REGISTERS && registers.get(at + run) == rank) {
      run++;
    }
    out.putByte(0x80 | ((rank - 1) << 2) | (run - 1));
    return run;
  }

  private static byte[] dense(byte[] header, Registers registers) {
    byte[] bytes = Arrays.copyOf(header, DENSE_BYTES + 1);
    bytes[FORM_OFFSET] = DENSE;
    for (int register = 0; register < REGISTERS; register++) {
      int bit = bitOf(register);
      int shifted = registers.get(register) << (bit % 8);
      bytes[bit / 8] |= (byte) shifted;
      bytes[bit / 8 + 1] |= (byte) (shifted >>> 8);
    }
    return Arrays.copyOf(bytes, DENSE_BYTES);
  }

  private static void mergeSparse(Registers registers, byte[] bytes, int length) {
    int register = 0;
    int at = HEADER_BYTES;
    while (at < length && register < REGISTERS) {
      int code = bytes[at++] & 0xff;
      if (code < 0x80) {
        register += 1 + (code < 0x40 ? code : ((code & 0x3f) << 8) | (bytes[at++] & 0xff));
        continue;
      }
      for (int run = (code & 3) + 1; run > 0; run--, register++) {
        registers.raise(Math.min(register, REGISTERS - 1), ((code >>> 2) & 0x1f) + 1);
      }
    }
    if (at != length || register != REGISTERS) {
      throw corrupted();
    }
  }

  private static CommandException corrupted() {
    return new CommandException("INVALIDOBJ Corrupted HLL object detected");
  }
}
