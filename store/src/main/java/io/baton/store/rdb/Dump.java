package io.baton.store.rdb;

import io.baton.store.Draft;
import io.baton.store.Entry;
import io.baton.store.Key;
import io.baton.store.Keyspace;
import io.baton.store.ValueType;
import io.baton.store.bytes.ByteSink;
import io.baton.store.bytes.Slice;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The payload of DUMP and RESTORE: a type, a value as in RDB, the RDB version and a checksum. */
public final class Dump {
  static final int FOOTER_BYTES = Short.BYTES + Long.BYTES;

  private static final int STEP_BYTES = 1 << 20;

  private Dump() {}

  public static byte[] serialize(Entry entry) {
    ByteSink out = new ByteSink();
    out.putByte(Formats.rdbType(entry));
    if (entry.type() == ValueType.STRING) {
      Rdb.putString(out, entry.string());
    } else {
      CollectionFormat.Writer writer = Formats.of(entry.type()).format().writer(entry);
      boolean complete;
      do {
        complete = writer.step(out, STEP_BYTES);
      } while (!complete);
    }
    return withFooter(out, entry.hasFieldDeadlines() ? Rdb.VALKEY_VERSION : Rdb.VERSION);
  }

  static byte[] withFooter(ByteSink out, int version) {
    out.putLittleEndian(version, Short.BYTES);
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

  /** Fills in the checksum, which Redis leaves zero in what it logs of a slot's import. */
  public static Slice sealed(Slice payload) {
    int covered = payload.length() - Long.BYTES;
    if (payload.length() < FOOTER_BYTES
        || RdbInput.littleEndian(payload.array(), payload.offset() + covered, Long.BYTES) != 0) {
      return payload;
    }
    byte[] copy = payload.toArray();
    ByteBuffer.wrap(copy)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putLong(covered, checksum(copy, 0, covered));
    return Slice.of(copy);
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
    int version = (int) RdbInput.littleEndian(array, offset + length - FOOTER_BYTES, Short.BYTES);
    ValueLoader loader = new ValueLoader();
    if (!loader.start(type, version)) {
      throw in.error("unsupported value type " + type);
    }
    // Damage may show only at the value's end.
    try (Draft draft = new Draft(keyspace.store())) {
      boolean complete;
      do {
        complete = loader.advance(in, draft.keyspace(), draft.key(), deadline);
      } while (!complete);
      if (in.remaining() > 0) {
        throw in.error("the payload goes on after its value ends");
      }
      if (draft.isEmpty()) {
        throw in.error("the collection is empty");
      }
      draft.moveTo(keyspace, key);
    }
  }

  private static long checksum(byte[] array, int offset, int length) {
    Crc64 crc = new Crc64();
    crc.update(array, offset, length);
    return crc.value();
  }
}
