package io.baton.store.rdb;

import io.baton.store.bytes.ByteSink;
import io.baton.store.bytes.Slice;
import java.util.ArrayList;
import java.util.List;

/**
 * The payload of FUNCTION DUMP: each library's code as in RDB, then the footer of a {@link Dump}.
 */
public final class LibraryDump {
  /** A few compressed bytes can stand for many. */
  private static final long MAX_CODE_BYTES = 512L << 20;

  private LibraryDump() {}

  public static byte[] serialize(List<byte[]> codes) {
    ByteSink out = new ByteSink();
    codes.forEach(code -> put(out, code));
    return Dump.withFooter(out, Rdb.VERSION);
  }

  /** The code of each library in a payload. */
  public static List<byte[]> parse(byte[] array, int offset, int length) throws RdbException {
    if (!Dump.hasValidFooter(new Slice().set(array, offset, length))) {
      throw new RdbException("the payload's version or checksum is wrong");
    }
    RdbInput in = new RdbInput().reset(array, offset, length - Dump.FOOTER_BYTES, 0);
    List<byte[]> codes = new ArrayList<>();
    long roomBytes = MAX_CODE_BYTES;
    while (in.remaining() > 0) {
      if (in.readByte() != Rdb.FUNCTION) {
        throw new RdbException("given type is not a function");
      }
      codes.add(readCode(in, roomBytes));
      roomBytes -= codes.getLast().length;
    }
    return codes;
  }

  static void put(ByteSink out, byte[] code) {
    out.putByte(Rdb.FUNCTION);
    Rdb.putString(out, Slice.of(code));
  }

  private static byte[] readCode(RdbInput in, long roomBytes) throws RdbException {
    StringDecoder decoder = new StringDecoder();
    ByteSink code = new ByteSink();
    boolean complete;
    do {
      complete = decoder.advance(in, code);
      if (code.size() > roomBytes) {
        throw in.error("the libraries exceed 512 MB");
      }
    } while (!complete);
    return code.toArray();
  }
}
