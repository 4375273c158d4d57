package io.baton.store.rdb;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.baton.store.bytes.ByteSink;
import io.baton.store.shared.SharedString;
import org.jspecify.annotations.Nullable;

/**
 * Decodes RDB strings a little at a time. A compressed string is a single LZF block of up to 512
 * MB, which LZF libraries decode only all at once.
 */
final class StringDecoder {
  /** How far back LZF refers, and so how much of a string must stay in the output. */
  static final int WINDOW_BYTES = 8192;

  private static final int MAX_ADVANCE_BYTES = 64 << 10;

  // An LZF token's first byte is a literal's length, or has a match's length in its top three bits.
  private static final int LZF_MATCH = 32;
  private static final int LZF_LONG_MATCH = 7;

  private int bytesLeft;
  private int compressedLeft;

  /**
   * Decodes a header, an LZF token or a run of plain bytes. If the input is {@link
   * RdbInput.Truncated} nothing has changed, and the same bytes must be offered again.
   *
   * @param out empty at the start of a string
   * @return whether the string is complete
   */
  boolean advance(RdbInput in, ByteSink out) throws RdbException {
    if (compressedLeft > 0) {
      decodeToken(in, out);
    } else if (bytesLeft > 0) {
      int count = Math.min(bytesLeft, Math.clamp(in.remaining(), 1, MAX_ADVANCE_BYTES));
      in.copy(count, out);
      bytesLeft -= count;
    } else {
      decodeHeader(in, out);
    }
    return bytesLeft == 0;
  }

  /** Like {@link #advance}, for a string that is to be whole on the heap, and so must fit there. */
  boolean advanceOnHeap(RdbInput in, ByteSink out) throws RdbException {
    int capacity = out.array().length;
    boolean complete = advance(in, out);
    if (out.array().length > capacity && bytesLeft > out.array().length - out.size()) {
      in.requireHeap(2L * out.array().length);
    }
    return complete;
  }

  /** How much of the present string is still to come. */
  int bytesLeft() {
    return bytesLeft;
  }

  /** Ends a string that has just begun, if the input can share it. */
  @Nullable SharedString shareRest(RdbInput in) throws RdbException {
    SharedString rest = compressedLeft > 0 ? null : in.share(bytesLeft);
    bytesLeft = rest == null ? bytesLeft : 0;
    return rest;
  }

  private void decodeHeader(RdbInput in, ByteSink out) throws RdbException {
    switch (in.peekByte()) {
      case Rdb.STRING_INT_8, Rdb.STRING_INT_16, Rdb.STRING_INT_32 -> {
        int width = 1 << (in.readByte() - Rdb.STRING_INT_8);
        out.put(Long.toString(in.readLittleEndian(width)).getBytes(US_ASCII));
      }
      case Rdb.STRING_LZF -> {
        in.take(1);
        int compressed = in.readStringLength();
        bytesLeft = in.readStringLength();
        compressedLeft = compressed;
        checkLengths(in);
      }
      default -> bytesLeft = in.readStringLength();
    }
  }

  private void decodeToken(RdbInput in, ByteSink out) throws RdbException {
    int start = in.position();
    int control = in.readByte();
    int count;
    if (control < LZF_MATCH) {
      count = control + 1;
      in.copy(count, out);
    } else {
      int code = control / LZF_MATCH;
      count = 2 + code + (code == LZF_LONG_MATCH ? in.readByte() : 0);
      int distance = 1 + ((control % LZF_MATCH) << Byte.SIZE | in.readByte());
      if (distance > out.size()) {
        throw in.error("a compressed string refers to bytes before its start");
      }
      repeat(out, distance, count);
    }
    bytesLeft -= count;
    compressedLeft -= in.position() - start;
    checkLengths(in);
  }

  /** A match may overlap its own output, so each copy takes only what is there already. */
  private static void repeat(ByteSink out, int distance, int count) {
    int from = out.size() - distance;
    int end = out.size() + count;
    while (out.size() < end) {
      out.put(out.array(), from, Math.min(end - out.size(), out.size() - from));
    }
  }

  private void checkLengths(RdbInput in) throws RdbException {
    if (bytesLeft < 0 || compressedLeft < 0 || (bytesLeft == 0) != (compressedLeft == 0)) {
      throw in.error("a compressed string does not have its declared length");
    }
  }
}
