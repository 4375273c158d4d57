package io.baton.store.rdb;

import io.baton.store.ByteSink;
import io.baton.store.Entry;
import io.baton.store.Key;
import io.baton.store.Keyspace;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The payload of DUMP and RESTORE: a type, a value as in RDB, the RDB version and a checksum. */
public final class Dump {
  private static final int FOOTER_BYTES = Short.BYTES + Long.BYTES;

  private Dump() {}

  public static byte[] serialize(Entry entry) {
    ByteSink out = new ByteSink();
    out.putByte(Rdb.typeOf(entry));
    Rdb.putString(out, entry.string());
    out.putLittleEndian(Rdb.VERSION, Short.BYTES);
    out.putLittleEndian(checksum(out.array(), 0, out.size()), Long.BYTES);
    return out.toArray();
  }

  /** Whether a payload has a known version and the right checksum. */
  public static boolean hasValidFooter(byte[] array, int offset, int length) {
    if (length < FOOTER_BYTES) {
      return false;
    }
    ByteBuffer footer =
        ByteBuffer.wrap(array, offset + length - FOOTER_BYTES, FOOTER_BYTES)
            .order(ByteOrder.LITTLE_ENDIAN);
    return Rdb.isKnownVersion(footer.getShort())
        && footer.getLong() == checksum(array, offset, length - Long.BYTES);
  }

  /** Replaces whatever the key holds. A damaged payload changes nothing. */
  public static void restore(
      byte[] array, int offset, int length, Keyspace keyspace, Key key, long deadline)
      throws RdbException {
    if (!hasValidFooter(array, offset, length)) {
      throw new RdbException("the payload's version or checksum is wrong");
    }
    RdbInput in = new RdbInput().reset(array, offset, length - FOOTER_BYTES, 0);
    int type = in.readByte();
    if (type != Rdb.TYPE_STRING) {
      throw in.error("unsupported value type " + type);
    }
    // The value is built aside, since damage may show only at its end.
    Keyspace aside = keyspace.store().newKeyspace(1);
    Key unnamed = new Key();
    try {
      StringLoader loader = new StringLoader();
      boolean complete;
      do {
        complete = loader.advance(in, aside, unnamed, deadline);
      } while (!complete);
      if (in.remaining() > 0) {
        throw in.error("the payload goes on after its value ends");
      }
      aside.rename(unnamed, keyspace, key);
    } finally {
      aside.clear();
    }
  }

  private static long checksum(byte[] array, int offset, int length) {
    Crc64 crc = new Crc64();
    crc.update(array, offset, length);
    return crc.value();
  }
}
