package io.baton.node.command.hyperloglog;

import static io.baton.node.command.hyperloglog.Observation.REGISTERS;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.node.call.CommandException;
import io.baton.store.bytes.Bytes;
import io.baton.store.bytes.Slice;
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
final class Encoding {
  static final int HEADER_BYTES = 16;
  static final int COUNT_OFFSET = 8;

  private static final byte[] MAGIC = "HYLL".getBytes(US_ASCII);
  private static final int FORM_OFFSET = 4;
  private static final byte DENSE = 0;
  private static final byte SPARSE = 1;
  private static final int RANK_BITS = 6;
  private static final int RANK_MASK = (1 << RANK_BITS) - 1;
  private static final int STALE_OFFSET = 15;
  private static final int STALE_BIT = 0x80;

  static final int DENSE_BYTES = HEADER_BYTES + REGISTERS * RANK_BITS / 8;

  private Encoding() {}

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

  /** The rank that starts at a bit of the array. A byte must follow the one that it starts in. */
  static int denseRank(byte[] bytes, int bit) {
    return (pairAt(bytes, bit / 8) >>> (bit % 8)) & RANK_MASK;
  }

  static void putDenseRank(byte[] bytes, int bit, int rank) {
    int pair = (pairAt(bytes, bit / 8) & ~(RANK_MASK << (bit % 8))) | (rank << (bit % 8));
    bytes[bit / 8] = (byte) pair;
    bytes[bit / 8 + 1] = (byte) (pair >>> 8);
  }

  /** The size of the run that starts at a position. */
  static int runBytes(byte[] bytes, int at) {
    return (bytes[at] & 0xc0) == 0x40 ? 2 : 1;
  }

  /** How many registers it covers. */
  static int runLength(byte[] bytes, int at) {
    int code = bytes[at] & 0xff;
    if (code >= 0x80) {
      return 1 + (code & 3);
    }
    return 1 + (code < 0x40 ? code : ((code & 0x3f) << 8) | (bytes[at + 1] & 0xff));
  }

  static int runRank(byte[] bytes, int at) {
    return bytes[at] < 0 ? 1 + ((bytes[at] >>> 2) & 0x1f) : 0;
  }

  /** A copy with a spare byte after it, so that two can be read at any position. */
  static byte[] padded(Bytes value) {
    if (value.length() > HEADER_BYTES + 2 * REGISTERS) {
      throw corrupted();
    }
    byte[] bytes = new byte[value.length() + 1];
    value.copyTo(0, bytes, 0, value.length());
    return bytes;
  }

  /** The dense form with this header, and every register zero. */
  static Slice emptyDense(byte[] header) {
    byte[] bytes = new byte[DENSE_BYTES];
    System.arraycopy(header, 0, bytes, 0, HEADER_BYTES);
    bytes[FORM_OFFSET] = DENSE;
    return Slice.of(bytes);
  }

  /** Marks the cached count, and returns the same array. */
  static byte[] stale(byte[] header) {
    header[STALE_OFFSET] |= (byte) STALE_BIT;
    return header;
  }

  /** Raises the registers to those of a string whose header has been checked. */
  static void mergeInto(Registers registers, Bytes value) {
    byte[] bytes = padded(value);
    if (!isDense(bytes)) {
      mergeSparse(registers, bytes, value.length());
      return;
    }
    for (int register = 0; register < REGISTERS; register++) {
      registers.raise(register, denseRank(bytes, bitOf(register)));
    }
  }

  static CommandException corrupted() {
    return new CommandException("INVALIDOBJ Corrupted HLL object detected");
  }

  private static void mergeSparse(Registers registers, byte[] bytes, int length) {
    int register = 0;
    int at = HEADER_BYTES;
    for (; at < length && register + runLength(bytes, at) <= REGISTERS; at += runBytes(bytes, at)) {
      int rank = runRank(bytes, at);
      int end = register + runLength(bytes, at);
      for (; rank > 0 && register < end; register++) {
        registers.raise(register, rank);
      }
      register = end;
    }
    if (at != length || register != REGISTERS) {
      throw corrupted();
    }
  }

  private static int pairAt(byte[] bytes, int at) {
    return (bytes[at] & 0xff) | ((bytes[at + 1] & 0xff) << 8);
  }
}
